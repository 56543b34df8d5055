; squall version 1
(set-logic QF_FP)
(declare-const a (_ FloatingPoint 3 26))
(assert (let (($0 (fp.sub RNE (fp #b1 #b000 #b1111111111111111111111111) a))) (or (and (= a (fp #b1 #b001 #b0000000000000000000000000)) (not (= $0 (fp #b0 #b000 #b0000000000000000000000001)))) (and (= a (fp #b0 #b110 #b0000000000000000000000000)) (not (= $0 (fp #b1 #b110 #b0000100000000000000000000)))))))
(check-sat)
