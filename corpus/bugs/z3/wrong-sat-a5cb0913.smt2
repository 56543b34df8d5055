; squall version 1
; squall engine tactic smt
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
(assert (! false :named $0))
; squall translate
(check-sat)
