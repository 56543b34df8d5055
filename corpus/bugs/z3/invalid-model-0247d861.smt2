; squall reproducer
; Expected a model of the assertions, and got a model under which one is false.
; It needs the API: Squall gave the solver the text, and that did not show it.
; False under the model:
; (and (or f false g) (or d (not w)) (not m))
; The model:
; f = false
; g = false
; d = false
; w = false
; m = false
; h = false
; n = false
(set-option :produce-models true)
(set-logic QF_UF)
(declare-const f Bool)
(declare-const g Bool)
(declare-const d Bool)
(declare-const w Bool)
(declare-const m Bool)
(declare-const h Bool)
(declare-const n Bool)
(declare-const e Bool)
(declare-const v Bool)
(declare-const j Bool)
(declare-const c Bool)
(declare-const x Bool)
(declare-const y Bool)
(declare-const l Bool)
(declare-const r Bool)
(declare-const k Bool)
(declare-const z Bool)
(declare-const o Bool)
(declare-const t Bool)
(declare-const u Bool)
(declare-const p Bool)
(declare-const q Bool)
(declare-const a1 Bool)
(declare-const s Bool)
(define-fun $0 () Bool (not w))
(define-fun $1 () Bool (not n))
(define-fun $2 () Bool (not c))
(define-fun $3 () Bool (not r))
(define-fun $4 () Bool (not t))
(define-fun $5 () Bool (not h))
(define-fun $6 () Bool (not u))
(define-fun $7 () Bool (not a1))
(assert (and (or f false g) (or d $0) (not m)))
(assert (and (or h $1 e) (or f e f) (or d v)))
(assert (and (or j f $2) (or $1 $0) (or x y l)))
(assert (and (or $3 g) k k))
(assert (and (or m v $2) true z))
(assert (and true (or $2 $0 false) o))
(assert (and (or $4 $5 e) (not j) (= o (or u (not p) x))))
(assert (and true (or q $4 a1) (or $5 t s)))
(assert (and (not l) (or y l $6) (or $7 r s)))
(assert (not q))
(assert (and (or false a1 (not e)) (or $6 $7 $3) (or q (not x) $1)))
(check-sat-using (repeat unit-subsume-simplify 3))
(check-sat-using (repeat unit-subsume-simplify 3))
(get-value ((and (or f false g) (or d (not w)) (not m)) (and (or h (not n) e) (or f e f) (or d v)) (and (or j f (not c)) (or (not n) (not w)) (or x y l)) (and (or (not r) g) k k) (and (or m v (not c)) true z) (and true (or (not c) (not w) false) o) (and (or (not t) (not h) e) (not j) (= o (or u (not p) x))) (and true (or q (not t) a1) (or (not h) t s)) (and (not l) (or y l (not u)) (or (not a1) r s)) (not q) (and (or false a1 (not e)) (or (not u) (not a1) (not r)) (or q (not x) (not n))) w n c r t h u a1 f g d m e v j x y l k z o p q s))
(exit)
; squall begin
; squall version 1
; squall engine tactic (repeat unit-subsume-simplify 3)
(set-logic QF_UF)
(declare-const f Bool)
(declare-const g Bool)
(declare-const d Bool)
(declare-const w Bool)
(declare-const m Bool)
(declare-const h Bool)
(declare-const n Bool)
(declare-const e Bool)
(declare-const v Bool)
(declare-const j Bool)
(declare-const c Bool)
(declare-const x Bool)
(declare-const y Bool)
(declare-const l Bool)
(declare-const r Bool)
(declare-const k Bool)
(declare-const z Bool)
(declare-const o Bool)
(declare-const t Bool)
(declare-const u Bool)
(declare-const p Bool)
(declare-const q Bool)
(declare-const a1 Bool)
(declare-const s Bool)
(define-fun $0 () Bool (not w))
(define-fun $1 () Bool (not n))
(define-fun $2 () Bool (not c))
(define-fun $3 () Bool (not r))
(define-fun $4 () Bool (not t))
(define-fun $5 () Bool (not h))
(define-fun $6 () Bool (not u))
(define-fun $7 () Bool (not a1))
(assert (and (or f false g) (or d $0) (not m)))
(assert (and (or h $1 e) (or f e f) (or d v)))
(assert (and (or j f $2) (or $1 $0) (or x y l)))
(assert (and (or $3 g) k k))
(assert (and (or m v $2) true z))
(assert (and true (or $2 $0 false) o))
(assert (and (or $4 $5 e) (not j) (= o (or u (not p) x))))
(assert (and true (or q $4 a1) (or $5 t s)))
(assert (and (not l) (or y l $6) (or $7 r s)))
(assert (not q))
(assert (and (or false a1 (not e)) (or $6 $7 $3) (or q (not x) $1)))
(check-sat)
(check-sat)
; squall witness f true
; squall witness g false
; squall witness d false
; squall witness w false
; squall witness m true
; squall witness h false
; squall witness n false
; squall witness e false
; squall witness v false
; squall witness j false
; squall witness c false
; squall witness x true
; squall witness y true
; squall witness l false
; squall witness r false
; squall witness k false
; squall witness z false
; squall witness o false
; squall witness t false
; squall witness u true
; squall witness p false
; squall witness q false
; squall witness a1 false
; squall witness s false
