; squall version 1
; squall engine tactic elim-predicates
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
(declare-const a Bool)
(assert (= a false))
(check-sat-assuming (a))
(get-unsat-core)
