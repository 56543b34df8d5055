; squall version 1
(set-logic ALL)
(declare-const a Int)
(declare-fun b (Int) Int)
(define-fun-rec g ((c Int) (d Int) (f Int)) Int (ite (< 0 c 6) (b (g (- c 1) (* c 0) (div c (- 6)))) a))
(assert (>= a 1))
(assert (= (g 0 0 0) 0))
(check-sat-using (then normalize-bounds smt))
