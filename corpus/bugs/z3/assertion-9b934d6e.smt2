; squall version 1
(set-logic QF_BV)
(assert (= #b00 (bvor #b00 #b00)))
(check-sat-using bv1-blast)
