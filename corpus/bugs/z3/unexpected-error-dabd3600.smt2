; squall reproducer
; Expected no error, and got (error "line 5 column 41: invalid sort argument passed to recognizer").
; Squall gave the solver the text, and cannot tell from the output whether that shows it.
; Run: z3 repro.smt2
(set-logic UFDT)
(declare-sort b 0)
(declare-sort c 0)
(declare-datatypes ((d 2)) ((par ($0 $1) ((f) (g)))))
(assert (exists ((a (d b c))) false))
(exit)
; squall begin
; squall version 1
; squall through-text
(set-logic UFDT)
(declare-sort b 0)
(declare-sort c 0)
(declare-datatypes ((d 2)) ((par ($0 $1) ((f) (g)))))
(assert (exists ((a (d b c))) false))
(assert ((_ is g) (as f (d c c))))
