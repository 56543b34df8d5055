; squall reproducer
; Expected 3, and got 2.
; Squall gave the solver the text, and cannot tell from the output whether that shows it.
; Run: z3 repro.smt2
; The term:
; b
; Evaluated under:
; a = 1
; b = 3
; squall version 1
(set-logic QF_IDL)
(declare-const a Int)
(declare-const b Int)
(minimize a)
(minimize a)
(assert (>= a 0))
(assert (>= b 0))
(assert (< b 4))
(minimize b)
(minimize 0)
(assert (> b a))
(assert (not (= a 0)))
(check-sat)
