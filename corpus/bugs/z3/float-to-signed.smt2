; squall reproducer
; Expected unsat, and got sat.
; The solver's own binary shows it from text; Squall has run that.
; Run: z3 repro.smt2
; One of the assertions is false under every choice of values that the others leave.
; False under the model:
; (let (($0 (= ((_ fp.to_sbv 2) RTN a) #b00))) (or (and (= (fp #b1 #x0 #b0000000000000000000000000000000001) a) $0) (and (= a (_ +zero 4 35)) (not $0))))
; The model:
; a = (fp #b1 #x0 #b0000000000000000000000000000000001)
; squall version 1
(set-option :produce-models true)
(set-logic QF_BVFP)
(declare-const a (_ FloatingPoint 4 35))
(assert (let (($0 (= ((_ fp.to_sbv 2) RTN a) #b00))) (or (and (= (fp #b1 #x0 #b0000000000000000000000000000000001) a) $0) (and (= a (_ +zero 4 35)) (not $0)))))
(check-sat)
; squall end
(get-value ((let (($1 (= ((_ fp.to_sbv 2) RTN a) #b00))) (or (and (= (fp #b1 #x0 #b0000000000000000000000000000000001) a) $1) (and (= a (_ +zero 4 35)) (not $1)))) a))
