; squall reproducer
; Expected unsat, and got sat.
; No binary of this release was at hand, so Squall has not run the text on one.
; Run: yices-smt2 --mcsat --incremental repro.smt2
; The reference finds the assertions unsatisfiable.
; False under the model:
; (not (= (ite a b c) c))
; The model:
; a = false
; b = @0
; c = @0
(set-option :produce-models true)
(set-logic QF_UF)
(declare-sort d 0)
(declare-const a Bool)
(declare-const b d)
(declare-const c d)
(define-fun $0 () Bool (= (ite a b c) c))
(check-sat-assuming ($0))
(check-sat-assuming ((not $0) (= c b)))
(get-value ((not (= (ite a b c) c)) (= c b) a b c))
(exit)
; squall begin
; squall version 1
(set-option :solver-type mcsat)
(set-logic QF_UF)
(declare-sort d 0)
(declare-const a Bool)
(declare-const b d)
(declare-const c d)
(define-fun $0 () Bool (= (ite a b c) c))
(check-sat-assuming ($0))
(check-sat-assuming ((not $0) (= c b)))
