; squall version 1
(set-logic QF_ANIA)
(declare-const a (Array Int Int))
(define-fun d ((b (Array Int Int)) (c Int)) (Array Int Int) (store b 0 c))
(assert (= (d a (div 0 0)) a))
(check-sat)
