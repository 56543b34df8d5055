; squall reproducer
; Expected sat, and got unsat.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; squall version 1
(set-logic QF_FP)
(declare-const a RoundingMode)
(assert (= (fp.sqrt a (fp #b0 #b00 #b00001)) (fp #b0 #b00 #b00110)))
(check-sat)
; squall witness a RNE
; squall end
; squall proof
; With the witness pinned, the solver itself finds each assertion true.
(reset)
(set-option :produce-models true)
(set-logic QF_FP)
(declare-const a RoundingMode)
(assert (= a RNE))
(check-sat)
(get-value ((= (fp.sqrt a (fp #b0 #b00 #b00001)) (fp #b0 #b00 #b00110))))
