; squall version 1
(set-logic QF_FP)
(declare-const a RoundingMode)
(assert (fp.geq (_ +zero 2 3) (ite (= RNE a) (fp #b0 #b00 #b01) (_ +zero 2 3))))
(check-sat-assuming (true))
