; squall version 1
; squall engine simplifiers elim-predicates
(set-option :produce-unsat-cores true)
(set-logic QF_IDL)
(declare-const a Bool)
(assert (=> a (= 0 0)))
(check-sat-assuming (a false))
(get-unsat-core)
