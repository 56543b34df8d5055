; squall version 1
(set-logic ALL)
(declare-const a (_ BitVec 4))
(declare-const b Int)
(assert (= (bvor a ((_ sign_extend 3) (ite (< 0 b) #b1 #b0))) #x0))
(assert (< (div 0 b) b))
(check-sat)
