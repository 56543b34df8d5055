; squall reproducer
; Expected sat, and got unsat.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: z3 repro.smt2
; squall version 1
(set-logic ALL)
(declare-const a (Array Real (_ FloatingPoint 2 4)))
(declare-const b (_ BitVec 6))
(assert (= (store a 0.0 ((_ to_fp 2 4) b)) a))
(assert (bvult #b111101 b))
(check-sat)
; squall witness a (store ((as const (Array Real (_ FloatingPoint 2 4))) (_ +zero 2 4)) 0.0 (_ NaN 2 4))
; squall witness b #b111110
; squall end
; squall proof
; With the witness pinned, the solver itself finds each assertion true.
(reset)
(set-option :produce-models true)
(set-logic ALL)
(declare-const a (Array Real (_ FloatingPoint 2 4)))
(declare-const b (_ BitVec 6))
(assert (= a (store ((as const (Array Real (_ FloatingPoint 2 4))) (_ +zero 2 4)) 0.0 (_ NaN 2 4))))
(assert (= b #b111110))
(check-sat)
(get-value ((= (store a 0.0 ((_ to_fp 2 4) b)) a) (bvult #b111101 b)))
