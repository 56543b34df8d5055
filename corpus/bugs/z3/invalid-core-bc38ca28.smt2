; squall version 1
; squall engine tactic qfidl
(set-option :global-declarations true)
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
; squall translate
(reset-assertions)
(assert (! false :named $0))
(check-sat)
(get-unsat-core)
