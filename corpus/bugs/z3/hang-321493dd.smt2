; squall version 1
(set-logic ALL)
(declare-const y Real)
(declare-const x Real)
(define-fun $0 () Bool (= (asin (- (ite false (sin x) 2.0))) (- (asin y))))
(define-fun $1 () Real (cosh 0.0))
(assert (or (> y (tan (/ pi 3.0))) (= (sin (+ y pi)) (- (- x y x))) (= (cos (* 7.0 pi)) y)))
(assert (or $0 (< (acos 1.0) (atan 0.0))))
(assert (<= (sin (/ pi 1.0)) (+ (sinh 0.0) (tanh 0.0) $1 x)))
(check-sat)
(push 1)
(assert (= y (- x $1 0.0)))
(assert $0)
(check-sat)
(pop 1)
; squall witness y 0.0
; squall witness x 0.0
