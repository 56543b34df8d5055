; squall reproducer
; Expected an answer, and got SIGABRT.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; squall version 1
(set-logic UF)
(declare-sort g 0)
(declare-sort h 0)
(declare-fun a (Bool g h) Bool)
(assert (forall ((b Bool) (c g) (d h)) (= (a b c d) (forall ((f Bool)) false))))
(check-sat-using elim-predicates)
