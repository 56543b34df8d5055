; squall version 1
(set-logic QF_NIA)
(declare-const a Int)
(define-fun $0 () Int (div a 0))
(assert (= a $0))
(assert (< a (div $0 0)))
(check-sat)
