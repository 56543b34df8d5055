; squall version 1
; squall front-end ALL
(set-option :rlimit 6600)
(set-logic ALL)
(declare-const a String)
(declare-const b (_ BitVec 12))
(declare-const c (_ BitVec 12))
(define-fun-rec g ((d Int) (f (_ BitVec 12))) Bool (ite (<= d 0) (bvugt f c) (g (- d 1) f)))
(assert (select (store ((as const (Array String Bool)) true) a (g 0 b)) ""))
(check-sat-assuming (true))
