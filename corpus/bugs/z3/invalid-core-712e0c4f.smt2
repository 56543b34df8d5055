; squall version 1
; squall engine tactic auflira
(set-option :produce-unsat-cores true)
(set-option :smt.core.minimize true)
(set-logic QF_UF)
(declare-const a Bool)
(assert (! a :named $0))
(check-sat-assuming ((not a)))
(get-unsat-core)
