; squall version 1
(set-logic BVFP)
(declare-const a Bool)
(assert (= a (exists ((b RoundingMode)) (bvult #b00 ((_ fp.to_ubv 2) b (fp #b1 #b10101 #b0000000000))))))
(push 1)
(assert (not a))
(check-sat)
(pop 1)
(check-sat)
