; squall version 1
; squall engine tactic (then simplify lia)
(set-logic QF_UF)
(declare-const d Bool)
(declare-const e Bool)
(declare-const f Bool)
(declare-const g Bool)
(declare-const h Bool)
(declare-const l Bool)
(declare-const m Bool)
(declare-const o Bool)
(declare-const d1 Bool)
(declare-const e1 Bool)
(declare-const f1 Bool)
(declare-const g1 Bool)
(declare-const a Bool)
(declare-const h1 Bool)
(declare-const n Bool)
(declare-const u Bool)
(declare-const i1 Bool)
(declare-const j1 Bool)
(declare-const y Bool)
(declare-const b Bool)
(declare-const k1 Bool)
(declare-const l1 Bool)
(declare-const m1 Bool)
(declare-const c1 Bool)
(declare-const n1 Bool)
(declare-const s Bool)
(declare-const x Bool)
(declare-const t1 Bool)
(declare-const b1 Bool)
(declare-const q1 Bool)
(declare-const i Bool)
(declare-const u1 Bool)
(declare-const r Bool)
(declare-const w1 Bool)
(declare-const a1 Bool)
(declare-const s1 Bool)
(declare-const z Bool)
(declare-const y1 Bool)
(declare-const o1 Bool)
(declare-const a2 Bool)
(declare-const r1 Bool)
(declare-const t Bool)
(declare-const q Bool)
(declare-const v1 Bool)
(declare-const c Bool)
(declare-const x1 Bool)
(declare-const v Bool)
(declare-const c2 Bool)
(declare-const j Bool)
(declare-const w Bool)
(declare-const p Bool)
(declare-const z1 Bool)
(declare-const p1 Bool)
(define-fun $0 () Bool (not f))
(define-fun $1 () Bool (not h))
(define-fun $2 () Bool (not n))
(define-fun $3 () Bool (not i1))
(define-fun $4 () Bool (not e1))
(define-fun $5 () Bool (not y))
(define-fun $6 () Bool (not m1))
(define-fun $7 () Bool (not h1))
(define-fun $8 () Bool (not x))
(define-fun $9 () Bool (not q1))
(define-fun $10 () Bool (not r))
(define-fun $11 () Bool (not w1))
(define-fun $12 () Bool (not y1))
(define-fun $13 () Bool (not a2))
(define-fun $14 () Bool (not t))
(define-fun $15 () Bool (not q))
(define-fun $16 () Bool (not c))
(define-fun $17 () Bool (not x1))
(define-fun $18 () Bool (not b1))
(define-fun $19 () Bool (not s1))
(define-fun $20 () Bool (not c2))
(define-fun $21 () Bool (not g))
(define-fun $22 () Bool (not z))
(define-fun $23 () Bool (not w))
(define-fun $24 () Bool (not j))
(assert (and true (or d (not e)) (or $0 g $1) true (or l m $0)))
(assert o)
(assert (and true (or d1 e1 (not f1)) (or g1 false a) (or h1 $2 u) (or $3 j1 $4)))
(assert (and (or u $5 b) (or k1 l1 b) (or $6 k1 c1) (or $7 (not n1) s) true))
(assert (and (or $8 t1 d) (or e b1 $9) (or u i false) (or c1 e) (or u1 $10)))
(assert (and (or $11 (not a1) k1) true (or l c1 c1) (or j1 s1 y) (or z m g1)))
(assert (and (or $12 z o1) (or (not b) $13) (or t1 r1) (or t (not d1)) (or $14 e)))
(assert (and (or $15 (not v1) false) (or $10 $5 $16) (or e1 c y1) (or $17 l) (or g1 m1 false)))
(assert (and (or h x1) (or s (not u) f) (or b $18 $19) (or i l1 $13) (or u1 (not v) $1)))
(assert (and (or $14 $9 n1) (or $13 $0) (or a b $20) (or $13 a y1) true))
(assert (and (or c1 s1 $7) (or f1 j w1) (or a $4 $21) (or (not m) q o1) (or $22 $16)))
(assert (and (or j1 k1 x) (or (not l) $9) true (or (not g1) v) (or s $19 n1)))
(assert (and (or a2 $23 (not c1)) (or o f) (or $18 $1 g1) (or $21 $18) (or $18 t1 s)))
(assert (and (or w $2 (not p)) (or $21 h1) (or g1 (not d)) (or t1 false n) (or $22 h1)))
(assert (and (or u e) (or (not o) $20 r) (or r l i) (or v1 $17 l) (or $24 $10)))
(assert (and (or v1 l i1) (or b $11 b1) (or $0 $14 q) (or i y1) (or n y e)))
(assert (and (or z1 c2 g1) true (or (not l1) (not r1) h1) true (or (not s) $8 z)))
(assert (and (or t1 $3) (or $16 j x) (or i b i1) (or y $6 $3) (or (not p1) $23 p)))
(assert (and (or false n1 l) (or n1 (not i) z1) (or $8 n y) (or $15 (not j1) $12) (or j $15 p)))
(assert (and true (or (not z1) $5) (or i f1 t) (or l1 w1 y1) (or $24 k1 (not t1))))
(assert a)
(assert true)
(assert true)
; squall consequences () (y1 r b k1)
(check-sat)
; squall witness d true
; squall witness e true
; squall witness f false
; squall witness g false
; squall witness h false
; squall witness l true
; squall witness m false
; squall witness o true
; squall witness d1 true
; squall witness e1 false
; squall witness f1 true
; squall witness g1 true
; squall witness a true
; squall witness h1 false
; squall witness n false
; squall witness u false
; squall witness i1 true
; squall witness j1 false
; squall witness y true
; squall witness b true
; squall witness k1 false
; squall witness l1 true
; squall witness m1 true
; squall witness c1 true
; squall witness n1 true
; squall witness s false
; squall witness x true
; squall witness t1 true
; squall witness b1 true
; squall witness q1 false
; squall witness i true
; squall witness u1 false
; squall witness r false
; squall witness w1 false
; squall witness a1 true
; squall witness s1 true
; squall witness z false
; squall witness y1 false
; squall witness o1 false
; squall witness a2 false
; squall witness r1 false
; squall witness t true
; squall witness q false
; squall witness v1 true
; squall witness c true
; squall witness x1 true
; squall witness v true
; squall witness c2 false
; squall witness j false
; squall witness w false
; squall witness p true
; squall witness z1 false
; squall witness p1 false
