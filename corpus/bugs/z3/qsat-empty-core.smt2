; squall version 1
; squall engine tactic qsat
(set-option :produce-unsat-cores true)
(declare-const p Bool)
(assert (forall ((u Bool)) (or p u)))
(assert (! (not p) :named a))
(check-sat)
(get-unsat-core)
