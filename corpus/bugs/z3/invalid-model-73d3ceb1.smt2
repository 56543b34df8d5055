; squall version 1
(set-logic QF_FP)
(declare-const a RoundingMode)
(declare-const b (_ FloatingPoint 2 4))
(assert (fp.isInfinite (ite (distinct a RNE) (_ +zero 2 4) b)))
(check-sat-using smt)
