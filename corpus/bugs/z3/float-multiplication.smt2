; squall reproducer
; Expected unsat, and got sat.
; The solver's own binary shows it from text; Squall has run that.
; Run: z3 repro.smt2
; One of the assertions is false under every choice of values that the others leave.
; False under the model:
; (let (($0 (= a (fp #b0 #b000 #b0000001)))) (or (and $0 (not (= (fp.mul RNE a a) (_ +zero 3 8)))) (and (= a (_ +zero 3 8)) $0)))
; The model:
; a = (fp #b0 #b000 #b0000001)
; squall version 1
(set-option :produce-models true)
(set-logic QF_FP)
(declare-const a (_ FloatingPoint 3 8))
(assert (let (($0 (= a (fp #b0 #b000 #b0000001)))) (or (and $0 (not (= (fp.mul RNE a a) (_ +zero 3 8)))) (and (= a (_ +zero 3 8)) $0))))
(check-sat)
; squall end
(get-value ((let (($1 (= a (fp #b0 #b000 #b0000001)))) (or (and $1 (not (= (fp.mul RNE a a) (_ +zero 3 8)))) (and (= a (_ +zero 3 8)) $1))) a))
