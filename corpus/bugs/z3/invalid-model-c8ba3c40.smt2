; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; False under the model:
; (not (fp.isSubnormal (ite (distinct RNE a) (fp #b0 #b00 #b001) (_ +zero 2 4))))
; The model:
; a = RNA
; squall version 1
(set-option :produce-models true)
(set-logic QF_FP)
(declare-const a RoundingMode)
(assert (not (fp.isSubnormal (ite (distinct RNE a) (fp #b0 #b00 #b001) (_ +zero 2 4)))))
(push 1)
(check-sat)
; squall end
(get-value ((not (fp.isSubnormal (ite (distinct RNE a) (fp #b0 #b00 #b001) (_ +zero 2 4)))) a))
