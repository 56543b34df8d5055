; squall reproducer
; Expected unsat, and got sat.
; The solver's own binary shows it from text; Squall has run that.
; Run: z3 repro.smt2
; One of the assertions is false under every choice of values that the others leave.
; False under the model:
; (not (= (fp.add a (fp #b1 #b01 #b1111111111111) (fp #b0 #b10 #b0000000000000)) (fp #b0 #b00 #b0000000000001)))
; The model:
; a = RNA
; squall version 1
(set-option :produce-models true)
(set-logic QF_FP)
(declare-const a RoundingMode)
(assert (not (= (fp.add a (fp #b1 #b01 #b1111111111111) (fp #b0 #b10 #b0000000000000)) (fp #b0 #b00 #b0000000000001))))
(check-sat)
; squall end
(get-value ((not (= (fp.add a (fp #b1 #b01 #b1111111111111) (fp #b0 #b10 #b0000000000000)) (fp #b0 #b00 #b0000000000001))) a))
