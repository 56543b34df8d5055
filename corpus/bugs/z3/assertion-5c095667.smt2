; squall version 1
(set-logic ALL)
(declare-const a (_ BitVec 1))
(assert (bvsmul_noovfl #b1 a))
(apply qfbv-sls)
