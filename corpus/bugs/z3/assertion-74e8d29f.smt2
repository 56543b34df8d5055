; squall version 1
(set-option :produce-unsat-cores true)
(set-logic QF_UF)
(assert (! true :named $0))
; squall cubes 1
