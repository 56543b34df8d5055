; squall version 1
; squall engine simplifiers elim-term-ite
(set-logic QF_LIA)
(declare-const a Bool)
(define-fun $0 () Bool (distinct (ite a 1 0) 0))
(push 1)
(assert $0)
(check-sat)
(pop 1)
(assert $0)
(check-sat)
