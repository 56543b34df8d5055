; squall reproducer
; Expected sat, and got unsat.
; The solver's own binary shows it from text; Squall has run that.
; Run: yices-smt2 repro.smt2
; squall version 1
(set-logic QF_AUFNIA)
(declare-sort c 0)
(declare-const a (Array c Bool))
(declare-const b c)
(assert (and (= (mod 0 0) 0) (xor (= (store a b false) a) true)))
(check-sat)
; squall universe c 3
; squall witness a (store ((as const (Array c Bool)) false) @2 true)
; squall witness b @2
; squall unspecified mod (Int Int) :at (0 0) 0
; squall end
; squall proof
; The witness makes each assertion true. The solver does not confirm that even with it pinned, so compare another solver.
(reset)
(set-option :produce-models true)
(set-logic QF_AUFNIA)
(declare-sort c 0)
(declare-const b c)
(declare-const c c)
(declare-const a (Array c Bool))
(assert (= b c))
(assert (= (mod 0 0) 0))
(check-sat)
(get-value ((and (= (mod 0 0) 0) (xor (= (store a b false) a) true))))
