; squall reproducer
; Expected unsat, and got sat.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; One of the assertions is false under every choice of values that the others leave.
; False under the model:
; (c 0)
; The model:
; a = #x000000
; squall version 1
(set-option :produce-models true)
(set-logic ALL)
(declare-const a (_ BitVec 24))
(define-funs-rec ((c ((b Int)) Bool) (g ((d Int) (f (_ BitVec 24))) Bool)) ((ite (<= b 0) (g 3 a) (c (- b 1))) (ite (<= d 0) (bvsdivo #xffffff f) (g (- d 1) f))))
(assert (c 0))
(push 1)
(check-sat)
(pop 1)
(assert (= a #x000000))
(check-sat)
; squall end
(get-value ((c 0) (= a #x000000) a))
