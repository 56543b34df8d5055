; squall version 1
(set-logic QF_UF)
; squall inspect polymorphism :choices #x0ca9ab719c9d01089ca9e6566ff1a148124cf0c78000ef6ec5ed91586b163064dc
