; squall version 1
(set-logic QF_UF)
; squall inspect spacer :choices #xc470dd20c1dfa50af584060a121db5239e45dd85bfcef2755e57ba8f6c9d90219c1e81b64a3b867f4059b72ec96420144e63590a90212bdfff
