; squall version 1
; squall engine simplifiers elim-term-ite
(declare-const a Bool)
(push 1)
(assert (= 1.0 (ite a 0.0 0.0)))
(check-sat)
(pop 1)
(assert (= 1.0 (ite a 0.0 0.0)))
(check-sat)
