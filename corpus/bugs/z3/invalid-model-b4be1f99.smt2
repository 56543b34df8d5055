; squall version 1
(set-logic QF_BV)
(declare-const a (_ BitVec 1))
(declare-const b (_ BitVec 1))
(assert (= a #b1))
(assert (bvule b a))
(check-sat-using (then elim-uncnstr2 smt))
