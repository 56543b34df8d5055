; squall version 1
; squall engine tactic (then split-clause smt)
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
(assert (or true false))
(check-sat-assuming ((not true)))
(get-unsat-core)
