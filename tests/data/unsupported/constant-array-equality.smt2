; squall version 1
(set-logic ALL)
(declare-const a Bool)
(assert (= a (forall ((b Float32)) (= ((as const (Array Bool Float32)) (_ +zero 8 24)) ((as const (Array Bool Float32)) (_ -oo 8 24))))))
(check-sat)
