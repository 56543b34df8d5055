; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; The solver's own binary shows it from text; Squall has run that.
; Run: yices-smt2 repro.smt2
; False under the model:
; (select b c)
; The model:
; a = 1
; b = ((as const (Array d Bool)) false)
; c = @0
; squall version 1
(set-option :produce-models true)
(set-logic QF_AUFNIA)
(declare-sort d 0)
(declare-const a Int)
(declare-const b (Array d Bool))
(declare-const c d)
(assert (not (= a (mod 0 a))))
(assert (select b c))
(assert (= a 1))
(check-sat)
; squall end
(get-value ((not (= a (mod 0 a))) (select b c) (= a 1) a b c))
