; squall reproducer
; Expected unsat, and got sat.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: cvc5 repro.smt2
; One of the assertions is false under every choice of values that the others leave.
; False under the model:
; (distinct (select b a) (select b RNE))
; The model:
; a = RNE
; b = ((as const (Array RoundingMode Bool)) false)
; squall version 1
(set-option :produce-models true)
(set-logic QF_ABVFP)
(declare-const a RoundingMode)
(declare-const b (Array RoundingMode Bool))
(assert (distinct a RTN))
(assert (distinct a RTZ))
(assert (distinct a RTP))
(assert (distinct (select b a) (select b RNE)))
(assert (distinct a RNA))
(check-sat)
; squall end
(get-value ((distinct a RTN) (distinct a RTZ) (distinct a RTP) (distinct (select b a) (select b RNE)) (distinct a RNA) a b))
