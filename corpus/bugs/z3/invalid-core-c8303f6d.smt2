; squall version 1
; squall engine tactic qsat
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
(check-sat-assuming (false))
(get-unsat-core)
