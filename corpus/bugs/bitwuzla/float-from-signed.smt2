; squall version 1
(set-logic QF_BVFP)
(declare-const a (_ BitVec 11))
(assert (= (_ +zero 5 11) ((_ to_fp 5 11) RNE a)))
(check-sat)
