; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; No binary of this release was at hand, so Squall has not run the text on one.
; Run: yices-smt2 repro.smt2
; False under the model:
; (= (b c) 1.0)
; The model:
; a = @0
; (b @0) = 0.0
; (b @1) = 0.0
; c = @1
; squall version 1
(set-option :produce-models true)
(set-logic QF_UFNRA)
(declare-sort d 0)
(declare-const a d)
(declare-fun b (d) Real)
(declare-const c d)
(assert (= (* (b a) (+ 0.0 1.0)) 0.0))
(assert (= (b c) 1.0))
(check-sat)
; squall end
(get-value ((= (* (b a) (+ 0.0 1.0)) 0.0) (= (b c) 1.0) a c))
