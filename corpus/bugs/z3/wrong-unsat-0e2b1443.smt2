; squall reproducer
; Expected sat, and got unsat.
; The solver's own binary shows it from text; Squall has run that.
; Run: z3 repro.smt2
; squall version 1
(set-logic QF_FPLRA)
(declare-const a (_ FloatingPoint 2 6))
(check-sat-assuming ((= a (fp #b1 #b00 #b00001)) (= (fp.to_real a) (- (/ 1.0 32.0)))))
; squall witness a (fp #b1 #b00 #b00001)
; squall end
; squall proof
; With the witness pinned, the solver itself finds each assertion true.
(reset)
(set-option :produce-models true)
(set-logic QF_FPLRA)
(declare-const a (_ FloatingPoint 2 6))
(assert (= a (fp #b1 #b00 #b00001)))
(check-sat)
(get-value ((= a (fp #b1 #b00 #b00001)) (= (fp.to_real a) (- (/ 1.0 32.0)))))
