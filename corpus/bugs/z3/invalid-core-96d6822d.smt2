; squall version 1
; squall engine tactic qfaufbv
(set-option :global-declarations true)
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
; squall translate
(reset-assertions)
(check-sat-assuming (false))
(get-unsat-core)
