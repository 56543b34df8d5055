; squall version 1
; squall engine tactic smt
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
(declare-const a Bool)
(assert (! a :named $0))
; squall translate
(check-sat)
