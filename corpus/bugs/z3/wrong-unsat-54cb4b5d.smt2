; squall reproducer
; Expected sat, and got unsat.
; The solver's own binary shows it from text; Squall has run that.
; Run: z3 repro.smt2
; squall version 1
(set-logic QF_FP)
(declare-const a RoundingMode)
(assert (distinct a RTP RTZ))
(assert (= (fp.roundToIntegral a (fp #b1 #b00 #x1)) (_ -zero 2 5)))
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
(get-value ((distinct a RTP RTZ) (= (fp.roundToIntegral a (fp #b1 #b00 #x1)) (_ -zero 2 5))))
