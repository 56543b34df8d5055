; squall version 1
(set-logic QF_NRA)
(assert (not (<= (/ 0.0 0.0) 0.0)))
(check-sat-using (then (using-params simplify :arith_lhs true) propagate-ineqs))
