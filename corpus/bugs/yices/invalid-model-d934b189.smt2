; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; No binary of this release was at hand, so Squall has not run the text on one.
; Run: yices-smt2 repro.smt2
; False under the model:
; (and (= (select a #b1) #b1) (= b (= (store (store c #b0 #b1) #b1 #b1) a)))
; The model:
; a = ((as const (Array (_ BitVec 1) (_ BitVec 1))) #b1)
; b = false
; c = ((as const (Array (_ BitVec 1) (_ BitVec 1))) #b0)
; squall version 1
(set-option :produce-models true)
(set-logic QF_ABV)
(declare-const a (Array (_ BitVec 1) (_ BitVec 1)))
(declare-const b Bool)
(declare-const c (Array (_ BitVec 1) (_ BitVec 1)))
(assert (and (= (select a #b1) #b1) (= b (= (store (store c #b0 #b1) #b1 #b1) a))))
(check-sat)
; squall end
(get-value ((and (= (select a #b1) #b1) (= b (= (store (store c #b0 #b1) #b1 #b1) a))) a b c))
