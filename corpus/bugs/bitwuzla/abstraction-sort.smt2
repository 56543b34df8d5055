; squall version 1
(set-option :abstraction-bv-size 3)
(set-option :abstraction-eq true)
(set-logic QF_BV)
(declare-const a (_ BitVec 4))
(assert (= (bvnor #b0 (ite (= #x0 a) #b1 #b0)) #b1))
(check-sat)
