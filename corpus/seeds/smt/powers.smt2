; Roots and powers, whose values are algebraic numbers.
(declare-const x Real)
(declare-const y Real)
(assert (< (+ (^ 2.0 0.5) (^ 3.0 0.5)) x))
(assert (> y (/ (^ 2.0 (/ 1.0 3.0)) (^ 4.0 (/ 1.0 3.0)))))
(check-sat)
(assert (= (^ x 0.5) (+ y 2.0)))
(check-sat)
