; squall version 1
(set-option :produce-unsat-cores true)
(declare-const a Bool)
(declare-const b Bool)
(push 1)
(assert (! (or a b) :named n))
(check-sat)
(get-unsat-core)
; squall cubes 3
(pop 1)
