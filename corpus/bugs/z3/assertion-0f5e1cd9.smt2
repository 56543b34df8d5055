; squall version 1
; squall engine tactic (then simplify propagate-bv-bounds2)
(set-logic QF_BV)
(declare-const a (_ BitVec 2))
(check-sat-assuming ((= a #b01) (not (bvuge a #b01))))
