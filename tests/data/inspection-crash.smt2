; squall version 1
(set-logic QF_UF)
; squall inspect rare-steps :choices #xf30ac56ff2
