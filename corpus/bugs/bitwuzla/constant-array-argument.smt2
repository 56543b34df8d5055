; squall version 1
(set-logic ALL)
(declare-fun a ((Array (_ BitVec 1) (_ BitVec 1))) Bool)
(assert (a ((as const (Array (_ BitVec 1) (_ BitVec 1))) #b1)))
(assert (distinct (a (store (store ((as const (Array (_ BitVec 1) (_ BitVec 1))) #b0) #b0 #b1) #b1 #b1)) true))
(check-sat)
