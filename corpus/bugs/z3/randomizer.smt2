; squall version 1
; squall engine simplifiers randomizer
(declare-const a Bool)
(assert a)
(check-sat)
(assert (not a))
(check-sat)
