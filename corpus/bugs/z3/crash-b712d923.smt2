; squall version 1
(set-logic QF_UF)
; squall inspect intervals :choices #x30d5ab5d31c908656f5c3d5843508b06bffe733f8a2d98a3a224379f5d8e90b049cbba15360562bbc7b91186
