; Presburger arithmetic with alternating quantifiers and divisibility.
(declare-const n Int)
(assert (forall ((m Int)) (=> (and (>= m n) (< m (+ n 3))) (exists ((a Int) (b Int)) (and (>= a 0) (>= b 0) (= m (+ (* 2 a) (* 3 b))))))))
(assert (exists ((k Int)) (and (= (mod (+ n k) 3) 1) (< 0 k 2))))
(check-sat)
