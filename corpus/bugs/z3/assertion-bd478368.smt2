; squall version 1
(set-logic QF_UF)
; squall inspect spacer :choices #xd62cc416c4f3893c60442ddb90ce30a6797d9327d0
