; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; False under the model:
; p
; The model:
; a = false
; b = false
; c = false
; d = true
; e = false
; f = false
; g = false
(set-option :produce-models true)
(set-option :produce-unsat-cores true)
(set-logic QF_LIA)
(set-simplifier blast-term-ite)
(declare-const a Bool)
(declare-const b Bool)
(declare-const c Bool)
(declare-const d Bool)
(declare-const e Bool)
(declare-const f Bool)
(declare-const g Bool)
(declare-const h Bool)
(declare-const m Bool)
(declare-const l Bool)
(declare-const i Bool)
(declare-const j Bool)
(declare-const n Bool)
(declare-const p Bool)
(define-fun $0 () Int (ite (not d) 1 0))
(define-fun $1 () Int (ite h 1 0))
(define-fun $2 () Bool (= (+ (ite a 1 0) (ite b 1 0) (ite c 1 0) $0 (ite e 24 0) (ite f 1 0) (ite g 1 0) $1) 0))
(define-fun $4 () Int (ite (not m) 1 0))
(define-fun $5 () Bool (let (($3 (ite l 1 0))) (> (+ (ite m 8 0) $3 $3 (ite m 9 0) $4 $0 $1 $0) 0)))
(assert $2)
(assert $5)
(assert (let (($6 (ite d 1 0)) ($7 (ite (not e) 1 0))) (or (= (+ (ite i 1 0) $6 $7 (ite j 1 0) (ite n 1 0) $7 $6) 0) $2 false)))
(assert (>= (+ (ite j 4 0) (ite j 6 0) (ite e 1 0) (ite (not i) 1 0) $1 (ite (not n) 1 0) $4 (ite c 8 0)) 0))
(assert $5)
(assert p)
(check-sat-assuming (true c p c true))
(get-unsat-core)
(check-sat-assuming (true))
(get-value ((= (+ (ite a 1 0) (ite b 1 0) (ite c 1 0) (ite (not d) 1 0) (ite e 24 0) (ite f 1 0) (ite g 1 0) (ite h 1 0)) 0) (let (($8 (ite l 1 0)) ($9 (ite (not d) 1 0))) (> (+ (ite m 8 0) $8 $8 (ite m 9 0) (ite (not m) 1 0) $9 (ite h 1 0) $9) 0)) (let (($10 (ite d 1 0)) ($11 (ite (not e) 1 0))) (or (= (+ (ite i 1 0) $10 $11 (ite j 1 0) (ite n 1 0) $11 $10) 0) (= (+ (ite a 1 0) (ite b 1 0) (ite c 1 0) (ite (not d) 1 0) (ite e 24 0) (ite f 1 0) (ite g 1 0) (ite h 1 0)) 0) false)) (>= (+ (ite j 4 0) (ite j 6 0) (ite e 1 0) (ite (not i) 1 0) (ite h 1 0) (ite (not n) 1 0) (ite (not m) 1 0) (ite c 8 0)) 0) (let (($12 (ite l 1 0)) ($13 (ite (not d) 1 0))) (> (+ (ite m 8 0) $12 $12 (ite m 9 0) (ite (not m) 1 0) $13 (ite h 1 0) $13) 0)) p true d h a b c e f g m l i j n))
(exit)
; squall begin
; squall version 1
; squall engine simplifiers blast-term-ite
(set-option :produce-unsat-cores true)
(set-logic QF_LIA)
(declare-const a Bool)
(declare-const b Bool)
(declare-const c Bool)
(declare-const d Bool)
(declare-const e Bool)
(declare-const f Bool)
(declare-const g Bool)
(declare-const h Bool)
(declare-const m Bool)
(declare-const l Bool)
(declare-const i Bool)
(declare-const j Bool)
(declare-const n Bool)
(declare-const p Bool)
(define-fun $0 () Int (ite (not d) 1 0))
(define-fun $1 () Int (ite h 1 0))
(define-fun $2 () Bool (= (+ (ite a 1 0) (ite b 1 0) (ite c 1 0) $0 (ite e 24 0) (ite f 1 0) (ite g 1 0) $1) 0))
(define-fun $4 () Int (ite (not m) 1 0))
(define-fun $5 () Bool (let (($3 (ite l 1 0))) (> (+ (ite m 8 0) $3 $3 (ite m 9 0) $4 $0 $1 $0) 0)))
(assert $2)
(assert $5)
(assert (let (($6 (ite d 1 0)) ($7 (ite (not e) 1 0))) (or (= (+ (ite i 1 0) $6 $7 (ite j 1 0) (ite n 1 0) $7 $6) 0) $2 false)))
(assert (>= (+ (ite j 4 0) (ite j 6 0) (ite e 1 0) (ite (not i) 1 0) $1 (ite (not n) 1 0) $4 (ite c 8 0)) 0))
(assert $5)
(assert p)
(check-sat-assuming (true c p c true))
(get-unsat-core)
(check-sat-assuming (true))
; squall witness a false
; squall witness b false
; squall witness c false
; squall witness d true
; squall witness e true
; squall witness f false
; squall witness g false
; squall witness h false
; squall witness m true
; squall witness l false
; squall witness i false
; squall witness j false
; squall witness n false
; squall witness p true
