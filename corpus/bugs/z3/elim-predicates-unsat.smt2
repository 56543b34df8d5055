; squall version 1
; squall engine simplifiers elim-predicates
(set-logic QF_IDL)
(declare-const a Bool)
(assert (=> a (= 0 0)))
(check-sat-assuming (a))
; squall witness a true
