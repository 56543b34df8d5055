; squall version 1
; squall engine simplifiers bit-blast
(set-logic QF_BV)
(declare-const a (_ BitVec 1))
(assert (not (= a #b0)))
(push 1)
(assert (= a #b1))
(check-sat)
