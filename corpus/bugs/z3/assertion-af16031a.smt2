; squall version 1
(set-logic QF_UF)
; squall inspect spacer :choices #xade40475da8e
