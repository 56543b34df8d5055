; squall version 1
(set-logic QF_UF)
; squall inspect real-closed-field :choices #x9818a8dd15c9ebb4049a09d670a3260814b1ea98d36e32a1
