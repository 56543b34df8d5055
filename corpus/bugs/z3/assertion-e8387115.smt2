; squall version 1
(set-logic QF_UF)
; squall inspect proofs :choices #x988a618f635bc223ca3410e7865c9607ccf6b05f1cb721ed14
