; squall version 1
(set-logic QF_UFNIA)
(declare-const a Int)
(declare-fun b (Int) Int)
(define-fun $0 () Int (b 0))
(assert (= 0 (div 0 a)))
(assert (= $0 1))
(assert (= a $0))
(check-sat)
