; squall reproducer
; Expected unsat, and got sat.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; One of the assertions is false under every choice of values that the others leave.
; False under the model:
; (d b)
; The model:
; a = 1
; b = 1
; squall version 1
(set-option :produce-models true)
(set-logic ALL)
(declare-const a Int)
(declare-const b Int)
(define-funs-rec ((d ((c Int)) Bool) (g ((f Int)) Bool)) ((ite (<= c 0) (g a) (d (- c 1))) (ite (<= f 0) (bvnego #b0) (g (- f 1)))))
(assert (= a 1))
(assert (<= 1 b))
(assert (<= b 1))
(assert (d b))
(push 1)
(check-sat)
(pop 1)
(check-sat)
; squall end
(get-value ((= a 1) (<= 1 b) (<= b 1) (d b) a b))
