; squall version 1
; squall engine tactic qfbv-sls
(set-logic QF_UF)
(declare-const a Bool)
(declare-const b Bool)
(declare-const c Bool)
(assert (or a b))
(assert (or c b))
(check-sat)
(check-sat)
