; squall version 1
(set-logic QF_BV)
(declare-const a (_ BitVec 4))
(define-fun $0 () (_ BitVec 4) ((_ zero_extend 3) ((_ extract 0 0) a)))
(assert (bvslt a $0))
(check-sat-assuming ((not (= (bvsrem a $0) #x1))))
(check-sat)
