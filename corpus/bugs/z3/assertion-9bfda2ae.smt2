; squall version 1
; squall engine simplifiers bit2int
(set-logic QF_LIA)
(assert (= (+ (- 1) (- 4) (- 5)) 0))
(check-sat)
