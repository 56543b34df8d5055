; squall version 1
(set-logic QF_FP)
(assert (= (fp.div RNE (fp #b1 #b11110 #b1111111111) (fp #b0 #b00000 #b0000000001)) (fp #b1 #b11110 #b1111111111)))
(check-sat)
