; squall version 1
(set-logic QF_UF)
; squall inspect spacer :choices #x1900d5b4ad53163c23fa341e24ff102411e0537bf64d770093a925e14c0882cc50fc017bc4e158f8
