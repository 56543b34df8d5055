; squall reproducer
; Expected unsat, and got sat.
; The solver's own binary shows it from text; Squall has run that.
; Run: z3 repro.smt2
; One of the assertions is false under every choice of values that the others leave.
; False under the model:
; (distinct (fp.max (ite (= a RNE) (fp #b0 #b00 #b01) (_ +zero 2 3)) (_ +zero 2 3)) (_ +zero 2 3))
; The model:
; a = RNA
; squall version 1
(set-option :produce-models true)
(set-logic QF_FP)
(declare-const a RoundingMode)
(check-sat-assuming ((= a RNA) (distinct (fp.max (ite (= a RNE) (fp #b0 #b00 #b01) (_ +zero 2 3)) (_ +zero 2 3)) (_ +zero 2 3))))
; squall end
(get-value ((= a RNA) (distinct (fp.max (ite (= a RNE) (fp #b0 #b00 #b01) (_ +zero 2 3)) (_ +zero 2 3)) (_ +zero 2 3)) a))
