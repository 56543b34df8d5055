; squall version 1
(set-logic QF_DT)
(declare-datatypes ((d 0) (j 0)) (((f (g j)) (h (i Bool))) ((k (m d) (n d)))))
(declare-const a d)
(declare-const b d)
(declare-const c d)
(check-sat-assuming ((not (= a b)) (distinct a c) (i a)))
