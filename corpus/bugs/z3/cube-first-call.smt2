; squall version 1
; squall cubes 1
