; squall version 1
(set-logic QF_NRA)
(assert (= (/ 0.0 (/ 0.0 0.0 0.0)) 1.0))
(check-sat)
; squall unspecified / (Real Real) :at (0.0 0.0) 1.0 :at (1.0 0.0) 0.0
