; squall version 1
(set-logic QF_UF)
; squall inspect intervals :choices #x6d4b2b855e38bdeada663c1f74f6cdbba3c1a60b
