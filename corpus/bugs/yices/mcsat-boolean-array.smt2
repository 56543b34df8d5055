; squall reproducer
; Expected sat, and got unsat.
; The solver's own binary shows it from text; Squall has run that.
; Run: yices-smt2 --mcsat repro.smt2
(set-logic QF_AX)
(declare-const a (Array Bool Bool))
(assert (= a (store (store a false true) true true)))
(check-sat)
(exit)
; squall begin
; squall version 1
(set-option :solver-type mcsat)
(set-logic QF_AX)
(declare-const a (Array Bool Bool))
(assert (= a (store (store a false true) true true)))
(check-sat)
; squall witness a ((as const (Array Bool Bool)) true)
