; squall reproducer
; Expected no error, and got invalid sign_extend application.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; squall version 1
(set-logic ALL)
(declare-const a RoundingMode)
(assert (= (_ +zero 4 3) (select (lambda ((b RoundingMode)) (fp.roundToIntegral b (_ +zero 4 3))) a)))
(push 1)
