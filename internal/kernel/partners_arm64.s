#include "textflag.h"
#include "neon_arm64.h"

// The weights of a pattern are nil, which the other routine tests for each entry.
TEXT ·partnersPatternSIMD(SB), NOSPLIT, $0-212
	JMP ·partnersWeightedSIMD(SB)

// Quad 0 is the vertex's own row. R20 and R21 are the best and the second key, and R22 the position.
TEXT ·partnersWeightedSIMD(SB), NOSPLIT, $0-212
	START_ROWS
	MOVD  keys_base+0(FP), R0
	MOVD  ownTerms_base+160(FP), R9
	MOVD  terms_base+184(FP), R19
	FMOVS chance+208(FP), F24
	FMOVS ZR, F25

row:
	NEXT_ROW(done)
	VLD1.P  (R1)(R3), QUAD0
	FLDPS.P 8(R9), (F16, F17) // the energy and the degree
	FMULS   F24, F17
	MOVD    ZR, R20
	MOVD    ZR, R21
	MOVD    ZR, R22
	CMP     R11, R10
	BGE     finish

entry:
	LOAD_NEIGHBOR
	ADD   R12<<3, R19, R12
	PRFM  (R12), PLDL1KEEP
	FMOVS $1.0, F20
	CBZ   R8, score
	LOAD_WEIGHT(F20)

score:
	ADD    R13<<3, R19, R13
	FLDPS  (R13), (F18, F19)
	FMSUBS F17, F20, F19, F20
	FMAXS  F25, F20
	FADDS  F16, F18
	FDIVS  F18, F20
	FMUL_4S(0, 4, 4)
	FMUL_4S(1, 5, 5)
	FMLA_4S(2, 6, 4)
	FMLA_4S(3, 7, 5)
	FADD_4S(5, 4, 4)
	SUM_LANES_4S(4)
	FMULS  F4, F20

	FMOVS F20, R12
	ORR   R12<<32, R22, R12
	FCMPS F25, F20
	CSEL  GT, R12, ZR, R12 // the key, or 0 unless the score is positive
	CMP   R20, R12
	CSEL  HI, R20, R12, R13
	CSEL  HI, R12, R20, R20
	CMP   R21, R13
	CSEL  HI, R13, R21, R21
	ADD   $1, R22
	NEXT_ENTRY(entry)

finish:
	STP.P (R20, R21), 16(R0)
	B     row

done:
	RET
