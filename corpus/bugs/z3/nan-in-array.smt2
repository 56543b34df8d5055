; squall version 1
(set-logic ALL)
(declare-const a (_ BitVec 6))
(assert (bvult #b011110 a))
(assert (let (($0 ((as const (Array Bool (_ FloatingPoint 3 3))) (_ +zero 3 3)))) (= (store $0 false ((_ to_fp 3 3) a)) (store $0 false (_ NaN 3 3)))))
(check-sat)
; squall witness a #b011111
