; squall reproducer
; Expected unsat, and got sat.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; One of the assertions is false under every choice of values that the others leave.
; False under the model:
; (let (($0 (fp.roundToIntegral RNE a))) (or (and (= a (fp #b0 #b00 #x1)) (not (= (_ +zero 2 5) $0))) (and (= (fp #b0 #b00 #x1) a) (not (= $0 (_ +zero 2 5))))))
; The model:
; a = (fp #b0 #b00 #x1)
; squall version 1
(set-option :produce-models true)
(set-logic QF_FP)
(declare-const a (_ FloatingPoint 2 5))
(assert (let (($0 (fp.roundToIntegral RNE a))) (or (and (= a (fp #b0 #b00 #x1)) (not (= (_ +zero 2 5) $0))) (and (= (fp #b0 #b00 #x1) a) (not (= $0 (_ +zero 2 5)))))))
(check-sat)
; squall end
(get-value ((let (($1 (fp.roundToIntegral RNE a))) (or (and (= a (fp #b0 #b00 #x1)) (not (= (_ +zero 2 5) $1))) (and (= (fp #b0 #b00 #x1) a) (not (= $1 (_ +zero 2 5)))))) a))
