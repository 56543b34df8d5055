; squall version 1
; squall engine tactic ctx-solver-simplify
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
(check-sat-assuming ((not true)))
(get-unsat-core)
