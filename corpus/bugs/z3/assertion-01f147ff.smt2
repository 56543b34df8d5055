; squall reproducer
; Expected an answer, and got SIGABRT.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; squall version 1
(set-logic ALL)
(declare-const a (Seq (_ FloatingPoint 3 5)))
(assert (fp.leq (_ +zero 3 5) (seq.nth a 0)))
(assert (< 1 (seq.len a)))
(check-sat)
