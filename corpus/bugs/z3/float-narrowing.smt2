; squall version 1
(set-logic QF_FP)
(declare-const a (_ FloatingPoint 2 5))
(declare-const b (_ FloatingPoint 3 8))
(assert (= a ((_ to_fp 2 5) RNE b)))
(assert (or (and (= b (fp #b0 #b000 #b0000001)) (not (= a (_ +zero 2 5)))) (and (= b (_ +oo 3 8)) (not (= a (_ +oo 2 5))))))
(check-sat)
