; squall version 1
(set-logic QF_UF)
; squall inspect commands :choices #xf006c134d4b59c594bcacd3c8734f51be7b8b0a57781561d43ea1644563c3da53a6b44875715b60e40d6e4080935
