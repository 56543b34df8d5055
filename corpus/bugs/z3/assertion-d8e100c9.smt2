; squall version 1
(set-logic QF_UF)
; squall inspect commands :choices #xd8d65e0c6c6cacdb35e538159ceb21d94348aa5fa5577ebdefb2038439cbebcfac8384aedf72f96e4d05ab2ea137b88bd9ed3e07f8fc34
