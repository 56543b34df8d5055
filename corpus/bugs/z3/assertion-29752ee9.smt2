; squall version 1
; squall engine simplifiers ff-simplify
(set-option :produce-unsat-cores true)
(set-logic QF_IDL)
(declare-const a Int)
(define-fun $0 () Bool (= a 0))
(assert (! $0 :named $1))
(assert (! (not $0) :named $2))
(push 1)
