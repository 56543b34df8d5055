; squall reproducer
; Expected an unsatisfiable core, and got a satisfiable core.
; It needs the API, since the solver's binary cannot make these calls.
(set-option :global-declarations true)
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
(reset-assertions)
(assert (! false :named $0))
(check-sat-using simplify)
(get-unsat-core)
(exit)
; squall begin
; squall version 1
; squall engine tactic simplify
(set-option :global-declarations true)
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
; squall translate
(reset-assertions)
(check-sat-assuming (false))
(get-unsat-core)
