; squall version 1
(set-logic QF_UF)
; squall inspect fixedpoint :choices #x3e80027490956ce8bb6a349a8e7a1bc4804fc20ffd26b009029d92b5
