; squall version 1
(set-logic QF_FP)
(declare-const a (_ FloatingPoint 3 8))
(assert (let (($0 (fp.sqrt RNE a))) (or (= (= a (fp #b0 #b000 #b0000001)) (not (= $0 (fp #b0 #b000 #b0010111)))) (and (= a (fp #b1 #b100 #b1000000)) (not (= (_ NaN 3 8) $0))))))
(check-sat)
