; squall version 1
(set-logic QF_NRA)
(assert (not (<= (/ 0.0 0.0) 0.0)))
(check-sat-using propagate-ineqs)
