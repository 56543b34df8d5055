; squall version 1
(set-logic QF_UF)
; squall inspect intervals :choices #x18b9746fb2f3c79fa16b9c8143b7ae0936de7e
