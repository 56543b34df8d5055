; squall version 1
(set-logic QF_LRA)
(declare-const a Real)
(maximize a)
(assert (>= a 0.0))
(assert (not (>= (* 2.0 a) 1.0)))
(check-sat)
