; squall version 1
(set-logic QF_DT)
(declare-datatypes ((b 0) (f 0)) (((c (d f))) ((g) (h (i b) (j b)))))
(declare-const a b)
(assert (distinct (c g) a))
(check-sat)
