; squall reproducer
; Expected unsat, and got sat.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; One of the assertions is false under every choice of values that the others leave.
; False under the model:
; (= 1.0 (d b))
; The model:
; a = 0.0
; b = 1
; squall version 1
(set-option :produce-models true)
(set-logic ALL)
(declare-const a Real)
(declare-const b Int)
(define-funs-rec ((d ((c Int)) Real) (h ((f Int) (g Real)) Real)) ((ite (<= c 0) (h 0 a) (d (- c 1))) (ite (<= f 0) (/ g 256.0) (h (- f 1) g))))
(assert (= 0.0 a))
(assert (<= 1 b))
(assert (<= b 1))
(assert (= 1.0 (d b)))
(push 1)
(check-sat)
(pop 1)
(check-sat)
; squall end
(get-value ((= 0.0 a) (<= 1 b) (<= b 1) (= 1.0 (d b)) a b))
