; squall version 1
; squall alternative-spelling
(set-logic HO_ALL)
(push 1)
(assert (bag.some (lambda ((a Int)) false) (bag 0 0)))
(push 1)
