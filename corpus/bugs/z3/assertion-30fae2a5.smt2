; squall version 1
(set-logic QF_UF)
; squall inspect pseudo-boolean :choices #x7ebcc8a7af431422823e61a30857d43459ce34b416a19f08bbdf6d5b4e76e79d5a412623ba4d3ba3040078de6afb50ac2fd49a9375
