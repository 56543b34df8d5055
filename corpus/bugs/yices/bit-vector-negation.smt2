; squall reproducer
; Expected sat, and got unsat.
; The solver's own binary shows it from text; Squall has run that.
; Run: yices-smt2 repro.smt2
; squall version 1
(set-logic QF_BV)
(declare-const a (_ BitVec 64))
(declare-const b (_ BitVec 64))
(assert (= (bvnor (_ bv0 64) (bvsub (bvor a b) (_ bv1 64))) (_ bv1 64)))
(check-sat)
; squall witness a (_ bv0 64)
; squall witness b #xffffffffffffffff
; squall end
; squall proof
; The witness makes each assertion true. The solver does not confirm that even with it pinned, so compare another solver.
(reset)
(set-option :produce-models true)
(set-logic QF_BV)
(declare-const a (_ BitVec 64))
(declare-const b (_ BitVec 64))
(assert (= a (_ bv0 64)))
(assert (= b #xffffffffffffffff))
(check-sat)
(get-value ((= (bvnor (_ bv0 64) (bvsub (bvor a b) (_ bv1 64))) (_ bv1 64))))
