; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; The solver's own binary shows it from text; Squall has run that.
; Run: yices-smt2 --mcsat repro.smt2
; False under the model:
; (select (store a #b0 false) b)
; The model:
; a = ((as const (Array (_ BitVec 1) Bool)) false)
; b = #b1
; squall version 1
(set-option :produce-models true)
(set-logic ALL)
(declare-const a (Array (_ BitVec 1) Bool))
(declare-const b (_ BitVec 1))
(assert (= (div 0 0) 0))
(assert (select (store a #b0 false) b))
(check-sat)
; squall end
(get-value ((= (div 0 0) 0) (select (store a #b0 false) b) a b))
