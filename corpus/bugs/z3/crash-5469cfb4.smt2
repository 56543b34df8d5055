; squall version 1
(set-logic QF_UF)
; squall inspect intervals :choices #xea2fefbbdc2400e8c55a55afa97299dee1a33982bf9cf42dc0dfa3dc16b0414b8aab02a51749c8908c71df322dee1fb1
