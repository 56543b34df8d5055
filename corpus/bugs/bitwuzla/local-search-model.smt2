; squall version 1
(set-option :bv-solver preprop)
(set-option :prop-path-sel random)
(set-logic QF_FP)
(declare-const a Float16)
(assert (= (_ +zero 5 11) (fp.min a (_ +zero 5 11))))
(check-sat-assuming (true))
(check-sat-assuming ((fp.leq (fp #b0 #b00000 #b0000000001) a) (fp.leq a (fp #b0 #b00000 #b0000000001))))
