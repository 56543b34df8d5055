; squall reproducer
; Expected sat, and got unsat.
; The solver's own binary shows it from text; Squall has run that.
; Run: z3 repro.smt2
; squall version 1
(set-logic ALL)
(declare-datatype d ((f (g (_ FloatingPoint 3 7)))))
(declare-const a (_ BitVec 10))
(declare-const b d)
(declare-const c Bool)
(push 1)
(assert (= (f ((_ to_fp 3 7) a)) b))
(assert (= a (ite c #b0111100000 #b0111111111)))
(check-sat)
; squall witness a #b0111111111
; squall witness b (f (_ NaN 3 7))
; squall witness c false
; squall end
; squall proof
; With the witness pinned, the solver itself finds each assertion true.
(reset)
(set-option :produce-models true)
(set-logic ALL)
(declare-datatype d ((f (g (_ FloatingPoint 3 7)))))
(declare-const a (_ BitVec 10))
(declare-const b d)
(declare-const c Bool)
(assert (= a #b0111111111))
(assert (= b (f (_ NaN 3 7))))
(assert (= c false))
(check-sat)
(get-value ((= (f ((_ to_fp 3 7) a)) b) (= a (ite c #b0111100000 #b0111111111))))
