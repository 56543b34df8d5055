; squall version 1
(set-logic QF_BVFP)
(assert (= ((_ fp.to_ubv 1) RNE (_ +zero 8 24)) #b0))
(check-sat)
