; squall version 1
(set-logic QF_UF)
(declare-const p Bool)
(declare-const q Bool)
(assert (xor p q))
(apply dt2bv)
(check-sat-using (then (with simplify :rewriter.expand_store_eq true :smt.restart_strategy 0 :rewriter.expand_power true) (or-else card2bv skip) (or-else ufbv skip) (or-else (if (> is-qfnia 6) nlsat nlsat) skip) smt))
(check-sat-using (then simplify (or-else propagate-ineqs skip) smt))
; squall witness p false
; squall witness q false
