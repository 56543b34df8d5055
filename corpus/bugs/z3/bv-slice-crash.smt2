; squall version 1
(set-logic ALL)
(declare-const a (Array (_ BitVec 4) (_ BitVec 4)))
(define-fun $0 () (Array (_ BitVec 4) (_ BitVec 4)) ((as const (Array (_ BitVec 4) (_ BitVec 4))) #x0))
(assert (= #x0 (select $0 #x0)))
(assert (= (select a #x1) (select $0 #x1)))
(assert (= (select a #xe) (select $0 #xe)))
(assert (= (select a #xf) (select $0 #xf)))
(check-sat-using (then bv1-blast bv-slice))
