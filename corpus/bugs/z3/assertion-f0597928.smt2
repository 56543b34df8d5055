; squall version 1
(set-option :produce-proofs true)
(set-logic QF_UFFP)
(declare-const a RoundingMode)
(declare-fun b (RoundingMode) (_ FloatingPoint 3 5))
(assert (= (_ +zero 3 5) (b a)))
(check-sat)
