; squall version 1
(set-logic QF_UF)
; squall inspect commands :choices #x5950f1655efb918401e246dc5149a78fb6b54da38e948d6f9d377386c91f31a6ce8f5d2f8fd35050bba272bf52acf74051cc987e
