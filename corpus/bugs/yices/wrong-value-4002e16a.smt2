; squall reproducer
; Expected true, and got false.
; The solver's own binary shows it from text; Squall has run that.
; Run: yices-smt2 repro.smt2
; The term:
; (= c (store a true true))
; Evaluated under:
; a = ((as const (Array Bool Bool)) false)
; b = ((as const (Array Bool Bool)) true)
; c = (store ((as const (Array Bool Bool)) true) false false)
; squall version 1
(set-option :produce-models true)
(set-logic QF_AX)
(declare-const a (Array Bool Bool))
(declare-const b (Array Bool Bool))
(declare-const c (Array Bool Bool))
(define-fun $0 () Bool (= a b))
(define-fun $1 () Bool (= c (store a true true)))
(assert (or $0 true))
(assert (not (= $0 $1)))
(check-sat)
(get-value ($1))
