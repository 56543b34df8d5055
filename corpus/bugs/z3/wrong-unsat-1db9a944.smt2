; squall version 1
; squall engine simplifiers ff-simplify
(set-logic QF_UFLIA)
(declare-sort d 0)
(declare-const a d)
(declare-const b d)
(declare-const c Int)
(define-fun $0 () Bool ((_ divisible 5) c))
(assert (or (= a b) $0))
(check-sat-assuming ((not $0)))
; squall universe d 1
; squall witness a @0
; squall witness b @0
; squall witness c 1
