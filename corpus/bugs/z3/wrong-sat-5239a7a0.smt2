; squall version 1
; squall engine simplifiers bit-blast
(set-option :produce-unsat-cores true)
(set-logic ALL)
(declare-const a (_ BitVec 1))
(assert (not (bvult #b0 a)))
(push 1)
(assert (! false :named $0))
(assert (= ((as const (Array (_ BitVec 1) (_ BitVec 1))) #b0) ((as const (Array (_ BitVec 1) (_ BitVec 1))) a)))
(check-sat)
