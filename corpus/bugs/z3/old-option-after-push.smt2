; squall version 1
; squall engine for-logic QF_LIA
(set-logic QF_LIA)
(declare-const a Bool)
(assert a)
(push 1)
(set-option :smt.dack.eq true)
(check-sat)
(get-value (a))
