; squall version 1
(set-logic QF_UF)
; squall inspect finite-field :choices #x6c19776f06e75055a4e6771a6e5a9758af1ef795
