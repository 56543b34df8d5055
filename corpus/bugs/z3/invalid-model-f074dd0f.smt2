; squall version 1
; squall engine tactic (then solver-subsumption qe2)
(set-logic QF_UF)
(declare-const a1 Bool)
(declare-const h Bool)
(declare-const q Bool)
(declare-const d1 Bool)
(declare-const p Bool)
(declare-const e1 Bool)
(declare-const m Bool)
(declare-const g1 Bool)
(declare-const u Bool)
(declare-const k Bool)
(declare-const r Bool)
(declare-const l Bool)
(declare-const a Bool)
(declare-const e Bool)
(declare-const h1 Bool)
(declare-const f Bool)
(declare-const o Bool)
(declare-const s Bool)
(declare-const i Bool)
(declare-const j Bool)
(declare-const f1 Bool)
(declare-const x Bool)
(declare-const c1 Bool)
(declare-const b1 Bool)
(declare-const c Bool)
(declare-const v Bool)
(declare-const z Bool)
(declare-const y Bool)
(declare-const t Bool)
(define-fun $0 () Bool (not a1))
(define-fun $1 () Bool (not p))
(define-fun $2 () Bool (not e1))
(define-fun $3 () Bool (not m))
(define-fun $4 () Bool (not g1))
(define-fun $5 () Bool (not e))
(define-fun $6 () Bool (not f1))
(assert (and (or $0 h (not q)) (or d1 $1 $2)))
(assert (and (or $3 $4 u) (or k r l)))
(assert (and (or (not a) $5 (not h1)) (or l (not f) o)))
(assert (and (or $5 r s) (or $1 $3 (not i))))
(assert (and (or j $6 o) (or x $3 (not c1))))
(assert (and (or (not b1) e1 l) (or (not u) r c)))
(assert (and (or v z a) (or $6 (not y) t)))
(assert (and (or x (not z) $4) (or false $0 $5)))
(assert (not false))
(check-sat)
(assert $2)
(check-sat)
; squall witness a1 false
; squall witness h false
; squall witness q true
; squall witness d1 true
; squall witness p false
; squall witness e1 false
; squall witness m false
; squall witness g1 true
; squall witness u true
; squall witness k false
; squall witness r true
; squall witness l false
; squall witness a false
; squall witness e false
; squall witness h1 false
; squall witness f true
; squall witness o true
; squall witness s true
; squall witness i false
; squall witness j true
; squall witness f1 false
; squall witness x true
; squall witness c1 true
; squall witness b1 false
; squall witness c true
; squall witness v true
; squall witness z false
; squall witness y true
; squall witness t true
