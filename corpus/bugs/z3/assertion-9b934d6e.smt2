; squall reproducer
; Expected an answer, and got SIGABRT.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; squall version 1
; squall front-end ALL
(set-logic ALL)
(declare-const a (_ BitVec 1))
(assert (bvuaddo #b1 a))
(check-sat-using (then simplify bv1-blast))
