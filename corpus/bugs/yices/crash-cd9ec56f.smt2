; squall reproducer
; Expected an answer, and got SIGSEGV.
; Squall gave the solver the text, and cannot tell from the output whether that shows it.
; Run: yices-smt2 --mcsat --incremental repro.smt2
; squall version 1
(set-logic ALL)
(declare-const a (_ BitVec 1))
(declare-const b Real)
(check-sat-assuming ((not (xor (= #b0 a) (= 0.0 b (/ b b)))) (= a #b0) (= b 0.0)))
