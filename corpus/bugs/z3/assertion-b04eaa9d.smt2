; squall version 1
(set-logic QF_UF)
; squall inspect real-closed-field :choices #x66eae8f3461f1778505b37a513df8bcda83493efe1b6e8eab1720b92
