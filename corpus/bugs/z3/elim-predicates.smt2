; squall version 1
; squall engine simplifiers elim-predicates
(set-option :produce-unsat-cores true)
(declare-const a Bool)
(assert (or a true))
(assert (! false :named n))
(assert a)
(check-sat)
