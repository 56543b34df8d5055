; squall version 1
; squall engine simplifiers bit-blast
(set-logic QF_BV)
(declare-const a (_ BitVec 2))
(assert (= a #b11))
(assert (ite (= #b10 (bvsub (bvsdiv #b11 a) a)) false true))
(check-sat)
