; squall version 1
(set-logic QF_UF)
; squall inspect relational :choices #xe5315b262ae8446ed591c3af55182b4d5d7e8d63ad51a9a8fc6228acb28d086b
