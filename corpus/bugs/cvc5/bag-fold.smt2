; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: cvc5 --incremental repro.smt2
; False under the model:
; (bag.fold (lambda ((b (_ BitVec 1)) (c Bool)) true) false a)
; The model:
; a = (as bag.empty (Bag (_ BitVec 1)))
; squall version 1
(set-option :produce-models true)
; squall alternative-spelling
(set-logic HO_ALL)
(declare-const a (Bag (_ BitVec 1)))
(assert (bag.fold (lambda ((b (_ BitVec 1)) (c Bool)) true) false a))
(push 1)
(assert (= (as bag.empty (Bag (_ BitVec 1))) (bag.difference_remove a (as bag.empty (Bag (_ BitVec 1))))))
(check-sat)
; squall end
(get-value ((bag.fold (lambda ((b (_ BitVec 1)) (c Bool)) true) false a) (= (as bag.empty (Bag (_ BitVec 1))) (bag.difference_remove a (as bag.empty (Bag (_ BitVec 1))))) a))
