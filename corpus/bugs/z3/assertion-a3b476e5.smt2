; squall version 1
(set-logic QF_UF)
; squall inspect intervals :choices #x6dfe2bc11538491834066b0e42bd237165506dad2a8eab44a8c690b89cae3e3a54dee5a6
