; squall version 1
(set-logic ALL)
(declare-datatypes ((d 1)) ((par ($0) ((f) (g)))))
(declare-fun a ((Array (_ FloatingPoint 2 4) (d Bool))) (d Bool))
(assert (forall ((b (Array (_ FloatingPoint 2 4) (d Bool))) (c (Array (_ FloatingPoint 2 4) (d Bool)))) (= (= (a b) (a c)) (= b c))))
(check-sat)
