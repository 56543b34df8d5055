; Curves that meet only at irrational points.
(declare-const x Real)
(declare-const y Real)
(declare-const z Real)
(assert (= (+ (* x x) (* y y)) 3.0))
(assert (= (* x x x) (+ y 2.0)))
(assert (or (= (* z z) 2.0) (> (* x y) 9.0)))
(check-sat)
