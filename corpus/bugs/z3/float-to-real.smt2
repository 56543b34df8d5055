; squall version 1
(set-logic QF_FPLRA)
(declare-const a (_ FloatingPoint 2 5))
(assert (let (($0 (fp.to_real a))) (or (and (= a (fp #b1 #b00 #x1)) (not (= $0 (- (/ 1.0 16.0))))) (and (= a (fp #b1 #b10 #xf)) (not (= $0 (- (/ 31.0 8.0))))))))
(check-sat)
