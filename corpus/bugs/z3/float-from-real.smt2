; squall reproducer
; Expected unsat, and got sat.
; The solver's own binary shows it from text; Squall has run that.
; Run: z3 repro.smt2
; One of the assertions is false under every choice of values that the others leave.
; False under the model:
; (not (fp.isNegative ((_ to_fp 7 8) RNE a)))
; The model:
; a = (- 2.0)
; squall version 1
(set-option :produce-models true)
(set-logic QF_FPLRA)
(declare-const a Real)
(define-fun $0 () (_ FloatingPoint 7 8) ((_ to_fp 7 8) RNE a))
(assert (not (= $0 (_ +zero 7 8))))
(check-sat)
(assert true)
(check-sat)
(check-sat-assuming ((= (- 2.0) a) (not (fp.isNegative $0))))
; squall end
(get-value ((not (= ((_ to_fp 7 8) RNE a) (_ +zero 7 8))) true (= (- 2.0) a) (not (fp.isNegative ((_ to_fp 7 8) RNE a))) a))
