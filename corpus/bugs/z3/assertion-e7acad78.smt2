; squall version 1
; squall engine tactic qffpbv
(set-logic QF_UF)
(declare-const a Bool)
(assert a)
(check-sat)
; squall inspect solver-state :choices #x3e
