; squall version 1
; squall engine tactic solver-subsumption
(set-option :produce-unsat-cores true)
(set-logic QF_RDL)
(check-sat-assuming ((= 0.0 0.0) (or false false)))
(get-unsat-core)
