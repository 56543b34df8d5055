; squall version 1
(set-logic ALL)
(declare-const a Bool)
(assert (let (($0 ((as const (Array (_ BitVec 1) (_ BitVec 1))) #b0))) (= (ite a $0 $0) $0)))
(check-sat-using bvarray2uf)
