; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; No binary of this release was at hand, so Squall has not run the text on one.
; Run: yices-smt2 --mcsat --incremental repro.smt2
; False under the model:
; (= a b)
; The model:
; a = @0
; b = @1
(set-option :produce-models true)
(set-logic QF_UF)
(declare-sort c 0)
(declare-const a c)
(declare-const b c)
(push 1)
(assert (distinct a b))
(pop 1)
(assert (= a b))
(check-sat)
(get-value ((= a b) a b))
(exit)
; squall begin
; squall version 1
(set-option :solver-type mcsat)
(set-logic QF_UF)
(declare-sort c 0)
(declare-const a c)
(declare-const b c)
(push 1)
(assert (distinct a b))
(pop 1)
(assert (= a b))
(check-sat)
