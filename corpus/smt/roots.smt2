; Curves that meet only at irrational points.
(declare-const x Real)
(declare-const y Real)
(declare-const z Real)
(assert (= (+ (* x x) (* y y)) 3.0))
(assert (= (* x x x) (+ y 2.0)))
(assert (or (= (* z z) (+ x y)) (> (* x y z) 1.0)))
(assert (< (* z z z) (- (* x y) 0.5)))
(check-sat)
