; squall reproducer
; Expected unsat, and got sat.
; The solver's own command interpreter shows it from text; Squall has run that in-process.
; Run: bitwuzla repro.smt2
; The reference finds the assertions unsatisfiable.
; False under the model:
; (let (($0 ((_ to_fp 11 53) (_ bv1 64)))) (bvult (a (store (store ((as const (Array (_ BitVec 1) Float64)) (_ +zero 11 53)) #b0 $0) #b1 $0)) (a ((as const (Array (_ BitVec 1) Float64)) $0))))
; The model:
; (a (store (store ((as const (Array (_ BitVec 1) Float64)) (_ +zero 11 53)) #b0 (fp #b0 #b00000000000 #x0000000000001)) #b1 (fp #b0 #b00000000000 #x0000000000001))) = #b0
; (a ((as const (Array (_ BitVec 1) Float64)) (fp #b0 #b00000000000 #x0000000000001))) = #b1
; squall version 1
(set-option :produce-models true)
(set-logic ALL)
(declare-fun a ((Array (_ BitVec 1) Float64)) (_ BitVec 1))
(assert (let (($0 ((_ to_fp 11 53) (_ bv1 64)))) (bvult (a (store (store ((as const (Array (_ BitVec 1) Float64)) (_ +zero 11 53)) #b0 $0) #b1 $0)) (a ((as const (Array (_ BitVec 1) Float64)) $0)))))
(check-sat)
; squall end
(get-value ((let (($1 ((_ to_fp 11 53) (_ bv1 64)))) (bvult (a (store (store ((as const (Array (_ BitVec 1) Float64)) (_ +zero 11 53)) #b0 $1) #b1 $1)) (a ((as const (Array (_ BitVec 1) Float64)) $1))))))
