; squall reproducer
; Expected an answer, and got SIGABRT.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; squall version 1
(set-logic ALL)
(assert (exists ((a Int)) (set.subset (set.singleton a) (as set.empty (FiniteSet Int)))))
