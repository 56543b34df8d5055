; squall reproducer
; Expected no error, and got Sort mismatch at argument #1 for function (declare-fun extract ((_ BitVec 8)) (_ BitVec 1)) supplied.
; Squall gave the solver the text, and cannot tell from the output whether that shows it.
; Run: z3 repro.smt2
; squall version 1
(set-logic ALL)
(declare-fun a ((Array (_ FloatingPoint 3 5) (_ FloatingPoint 3 5)) (Array (_ FloatingPoint 3 5) (_ FloatingPoint 3 5))) Bool)
(assert (forall ((b (Array (_ FloatingPoint 3 5) (_ FloatingPoint 3 5))) (c (Array (_ FloatingPoint 3 5) (_ FloatingPoint 3 5)))) (or (a b c) (a c b))))
(assert (forall ((d (Array (_ FloatingPoint 3 5) (_ FloatingPoint 3 5))) (f (Array (_ FloatingPoint 3 5) (_ FloatingPoint 3 5)))) (= (= (a d f) (a f d)) (= d f))))
(push 1)
(check-sat)
