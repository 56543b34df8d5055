; squall reproducer
; Expected sat, and got unsat.
; The solver's own binary shows it from text; Squall has run that.
; Run: z3 repro.smt2
; squall version 1
(set-logic QF_FP)
(declare-const a RoundingMode)
(assert (= ((_ to_fp 2 7) a (fp #b0 #b000 #b00000000000000000000001)) (_ +zero 2 7)))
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
(get-value ((= ((_ to_fp 2 7) a (fp #b0 #b000 #b00000000000000000000001)) (_ +zero 2 7))))
