; squall version 1
(set-logic QF_UF)
; squall inspect spacer :choices #xfcdb7f62826451d59b9f46fb432c322b74153b09dd842616
