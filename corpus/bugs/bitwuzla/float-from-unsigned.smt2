; squall version 1
(set-logic QF_BVFP)
(assert (= ((_ to_fp_unsigned 5 11) RNE #x000) (_ +zero 5 11)))
(check-sat)
