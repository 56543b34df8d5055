; squall reproducer
; Expected no error, and got malformed atomic constraint.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; squall version 1
(set-option :smt.arith.solver 2)
(set-logic ALL)
(assert (let (($0 (set.singleton 0))) (set.in (set.size (set.union $0 (set.singleton 1))) $0)))
(push 1)
