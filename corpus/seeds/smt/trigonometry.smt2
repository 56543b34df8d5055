; Transcendental functions and constants, in forms that rewriting settles.
(declare-const x Real)
(declare-const y Real)
(assert (or (> x (tan (/ pi 4.0))) (= (sin (+ x pi)) (- (sin x))) (= (cos (* 2.0 pi)) y)))
(assert (or (= (asin (- y)) (- (asin y))) (< (acos 1.0) (atan 0.0))))
(assert (<= (sin (/ pi 6.0)) (+ (sinh 0.0) (tanh 0.0) (cosh 0.0) x)))
(check-sat)
