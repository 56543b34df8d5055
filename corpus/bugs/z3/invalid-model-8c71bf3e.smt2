; squall version 1
; squall engine tactic (then eq2bv smt)
(set-logic QF_IDL)
(declare-const a Int)
(assert (or (= a 1) false))
(check-sat)
(check-sat)
