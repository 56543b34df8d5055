; Transcendental functions and constants.
(declare-const x Real)
(declare-const y Real)
(assert (or (> (+ (sin x) (cos y)) 2.5) (= (tan (/ pi 4.0)) (* x 2.0)) (= (sin (+ x pi)) (cos (- (/ pi 2.0) y)))))
(assert (or (< (asin 0.5) (acos y)) (> (atan y) (sin (/ pi 6.0))) (= (sinh 0.0) (tanh (- y))) (< (exp x) y)))
(assert (and (= x 0.5) (= y 0.0)))
(check-sat)
