#include "textflag.h"
#include "neon_arm64.h"

// GET_ANY_LESS sets the low 32 bits of result if a value of quad 0 is under that of quad 4, which it overwrites.
#define GET_ANY_LESS(result) \
	QUAD(FCMGT_2D, 0, 4, 4); \
	REDUCE_QUAD(ORR_16B, 4); \
	UMAXV_4S(4, 4);          \
	FMOVS F4, result

// Quad 0 has one candidate's key for each query. V16 is the index mask, and V17 the index.
TEXT ·offerSIMD(SB), NOSPLIT, $0-96
	MOVD keys_base+0(FP), R0
	MOVD keys_len+8(FP), R1
	MOVD queries_base+24(FP), R2
	MOVD queries_len+32(FP), R3
	MOVD leaf_base+48(FP), R4
	MOVD indexMask+72(FP), R5
	VDUP R5, V16.D2
	MOVD first+80(FP), R5
	MOVD count+88(FP), R6
	ADD  R5, R6
	ADD  R1<<3, R0, R1
	ADD  R3<<3, R2, R3
	SUB  $64, R1, R9 // the last keys

candidate:
	CMP  R6, R5
	BGE  done
	VDUP R5, V17.D2
	ZERO_QUAD(V0, V1, V2, V3)
	MOVD R2, R7
	MOVD R4, R8
	ADD  $1, R5
	ADD  $8, R4

coordinate:
	CMP     R3, R7
	BHS     compare
	VLD1.P  64(R7), QUAD4
	VLD1R   (R8), [V18.D2]
	ADD     $64, R8
	QUAD_BY(FSUB_2D, 18, 4, 4)
	QUAD(FMLA_2D, 4, 4, 0)
	B       coordinate

compare:
	VBIT V16.B16, V17.B16, V0.B16
	VBIT V16.B16, V17.B16, V1.B16
	VBIT V16.B16, V17.B16, V2.B16
	VBIT V16.B16, V17.B16, V3.B16
	VLD1 (R9), QUAD4
	GET_ANY_LESS(R7)
	CBZ  R7, candidate
	MOVD R0, R7

rank:
	VLD1   (R7), QUAD4
	QUAD(FMIN_2D, 4, 0, 8)
	QUAD(FMAX_2D, 4, 0, 0)
	VST1.P QUAD8, 64(R7)
	CMP    R1, R7
	BLO    rank
	B      candidate

done:
	RET

TEXT ·reachesSIMD(SB), NOSPLIT, $0-81
	MOVD last_base+0(FP), R0
	MOVD queries_base+24(FP), R1
	MOVD queries_len+32(FP), R2
	MOVD box_base+48(FP), R3
	MOVD indexMask+72(FP), R4
	ZERO_QUAD(V0, V1, V2, V3)
	CBZ  R2, compare

coordinate:
	VLD1.P  64(R1), QUAD4
	VLD2R.P 16(R3), [V16.D2, V17.D2]
	QUAD_BY(FMAX_2D, 16, 4, 8)
	QUAD_BY(FMIN_2D, 17, 8, 8)
	QUAD(FSUB_2D, 4, 8, 8)
	QUAD(FMLA_2D, 8, 8, 0)
	SUB     $8, R2
	CBNZ    R2, coordinate

compare:
	VDUP R4, V16.D2
	VLD1 (R0), QUAD4
	QUAD_BY(BIC_16B, 16, 4, 4)
	GET_ANY_LESS(R4)
	AND  $1, R4
	MOVB R4, ret+80(FP)
	RET

// SUBTRACT_TERM subtracts coordinate R7 of a query, times the points in quad 24, from the quad sums.
#define SUBTRACT_TERM(query, sums) FMOVS (query)(R7<<2), F28; QUAD_LANE(FMLS_LANE_4S, 28, 0, 24, sums)

// COMPARE_WITH_LIMIT turns the quad sums into a mask, and sets its bits in V29.
#define COMPARE_WITH_LIMIT(sums) \
	VLD1R.P 4(R7), [V28.S4];      \
	FCMGT_4S(sums, 28, sums);     \
	FCMGT_4S(sums+1, 28, sums+1); \
	FCMGT_4S(sums+2, 28, sums+2); \
	FCMGT_4S(sums+3, 28, sums+3); \
	ORR_16B(sums, sums+1, 24);    \
	ORR_16B(sums+2, sums+3, 25);  \
	ORR_16B(24, 25, 24);          \
	ORR_16B(24, 29, 29)

#define STORE_HITS(a, b, c, d) GET_LANE_MASK(a, b, c, d, R7); MOVH.P R7, 2(R0)

// Quads 0 to 20 are the sums of the six queries, which start at R10 to R15.
TEXT ·screenSIMD(SB), NOSPLIT, $0-120
	MOVD hits_base+0(FP), R0
	MOVD limits_base+24(FP), R1
	MOVD queries_base+48(FP), R10
	MOVD panels_base+72(FP), R2
	MOVD dim+96(FP), R3
	MOVD count+104(FP), R4
	ADD  R3<<2, R10, R11
	ADD  R3<<2, R11, R12
	ADD  R3<<2, R12, R13
	ADD  R3<<2, R13, R14
	ADD  R3<<2, R14, R15
	MOVD $-1, R5

panel:
	ADD    $1, R5
	CMP    R4, R5
	BGE    noHit
	VLD1   (R2), QUAD0
	VLD1   (R2), QUAD4
	VLD1   (R2), QUAD8
	VLD1   (R2), QUAD12
	VLD1   (R2), QUAD16
	VLD1.P 64(R2), QUAD20
	MOVD   ZR, R7
	CBZ    R3, compare

coordinate:
	VLD1.P 64(R2), QUAD24
	SUBTRACT_TERM(R10, 0)
	SUBTRACT_TERM(R11, 4)
	SUBTRACT_TERM(R12, 8)
	SUBTRACT_TERM(R13, 12)
	SUBTRACT_TERM(R14, 16)
	SUBTRACT_TERM(R15, 20)
	ADD    $1, R7
	CMP    R3, R7
	BLT    coordinate

compare:
	MOVD  R1, R7
	VMOVI $0, V29.B16
	COMPARE_WITH_LIMIT(0)
	COMPARE_WITH_LIMIT(4)
	COMPARE_WITH_LIMIT(8)
	COMPARE_WITH_LIMIT(12)
	COMPARE_WITH_LIMIT(16)
	COMPARE_WITH_LIMIT(20)
	UMAXV_4S(29, 29)
	FMOVS F29, R7
	CBZ   R7, panel

	LOAD_BIT_WEIGHTS(R7)
	STORE_HITS(V0, V1, V2, V3)
	STORE_HITS(V4, V5, V6, V7)
	STORE_HITS(V8, V9, V10, V11)
	STORE_HITS(V12, V13, V14, V15)
	STORE_HITS(V16, V17, V18, V19)
	STORE_HITS(V20, V21, V22, V23)
	MOVD R5, ret+112(FP)
	RET

noHit:
	MOVD $-1, R5
	MOVD R5, ret+112(FP)
	RET

TEXT ·differenceSIMD(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD x_base+24(FP), R1
	MOVD x_len+32(FP), R2
	MOVD y_base+48(FP), R3
	ZERO_QUAD(V0, V1, V2, V3)
	LSR  $3, R2, R4
	AND  $7, R2
	CBZ  R4, reduce

eightValues:
	VLD1.P 64(R1), QUAD4
	VLD1.P 64(R3), QUAD8
	QUAD(FSUB_2D, 8, 4, 4)
	QUAD(FMLA_2D, 4, 4, 0)
	FCVTN_2D(4, 8)
	FCVTN2_2D(5, 8)
	FCVTN_2D(6, 9)
	FCVTN2_2D(7, 9)
	VST1.P [V8.S4, V9.S4], 32(R0)
	SUB    $1, R4
	CBNZ   R4, eightValues

reduce:
	REDUCE_QUAD(FADD_2D, 0)
	FADDP_2D(0, 0, 0)
	CBZ R2, done

oneValue:
	FMOVD.P 8(R1), F4
	FMOVD.P 8(R3), F5
	FSUBD   F5, F4
	FMADDD  F4, F0, F4, F0
	FCVTDS  F4, F4
	FMOVS.P F4, 4(R0)
	SUB     $1, R2
	CBNZ    R2, oneValue

done:
	FMOVD F0, ret+72(FP)
	RET
