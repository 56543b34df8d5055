; squall version 1
(set-logic QF_UF)
; squall inspect real-closed-field :choices #x4a765ee3f8b64523d9371a69533b07c0fa212288728efc
