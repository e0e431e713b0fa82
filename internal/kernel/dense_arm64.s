#include "textflag.h"
#include "neon_arm64.h"

// LOAD_FOUR_ROWS loads quads 0 to 12 from rows that are stride bytes apart.
#define LOAD_FOUR_ROWS(address, stride, scratch) \
	MOVD   address, scratch;         \
	VLD1.P (scratch)(stride), QUAD0; \
	VLD1.P (scratch)(stride), QUAD4; \
	VLD1.P (scratch)(stride), QUAD8; \
	VLD1   (scratch), QUAD12

// STORE_FOUR_ROWS stores them, and moves address past them.
#define STORE_FOUR_ROWS(address, stride) \
	VST1.P QUAD0, (address)(stride); \
	VST1.P QUAD4, (address)(stride); \
	VST1.P QUAD8, (address)(stride); \
	VST1.P QUAD12, (address)(stride)

// Each pass over the rows computes four rows of dst.
TEXT ·gramSIMD(SB), NOSPLIT, $0-112
	MOVD dst_base+0(FP), R0
	MOVD x_base+24(FP), R1
	MOVD xStride+48(FP), R2
	MOVD yStride+80(FP), R4
	LSL  $2, R2
	LSL  $2, R4
	MOVD $4, R7

pass:
	LOAD_FOUR_ROWS(R0, R4, R8)
	MOVD R1, R8
	MOVD y_base+56(FP), R3
	MOVD weights_base+88(FP), R5
	MOVD weights_len+96(FP), R6
	CBZ  R6, store

row:
	VLD1.P  (R3)(R4), QUAD16
	VLD1.P  (R8)(R2), [V20.S4]
	FMOVS.P 4(R5), F21
	FMUL_LANE_4S(21, 0, 20, 20)
	QUAD_LANE(FMLA_LANE_4S, 20, 0, 16, 0)
	QUAD_LANE(FMLA_LANE_4S, 20, 1, 16, 4)
	QUAD_LANE(FMLA_LANE_4S, 20, 2, 16, 8)
	QUAD_LANE(FMLA_LANE_4S, 20, 3, 16, 12)
	SUB     $1, R6
	CBNZ    R6, row

store:
	STORE_FOUR_ROWS(R0, R4)
	ADD  $16, R1
	SUB  $1, R7
	CBNZ R7, pass
	RET

// ADD_TERM adds value R8 of the row of x at address, times quad 16, to the quad sum.
#define ADD_TERM(address, sum) FMOVS (address)(R8<<2), F20; QUAD_LANE(FMLA_LANE_4S, 20, 0, 16, sum)

// It takes four rows at a time, and then the rest one by one. The argument inner is positive.
TEXT ·addProductSIMD(SB), NOSPLIT, $0-104
	MOVD dst_base+0(FP), R0
	MOVD stride+24(FP), R1
	MOVD x_base+32(FP), R2
	MOVD xStride+56(FP), R3
	MOVD c_base+64(FP), R4
	MOVD rows+88(FP), R5
	MOVD inner+96(FP), R6
	LSL  $2, R1
	LSL  $2, R3

rows:
	CBZ  R5, done
	MOVD R4, R7
	MOVD ZR, R8
	CMP  $4, R5
	BLT  oneRow
	LOAD_FOUR_ROWS(R0, R1, R9)
	ADD  R3, R2, R9
	ADD  R3, R9, R10
	ADD  R3, R10, R11

fourTerms:
	VLD1.P (R7)(R1), QUAD16
	ADD_TERM(R2, 0)
	ADD_TERM(R9, 4)
	ADD_TERM(R10, 8)
	ADD_TERM(R11, 12)
	ADD    $1, R8
	CMP    R6, R8
	BLT    fourTerms
	STORE_FOUR_ROWS(R0, R1)
	ADD    R3, R11, R2
	SUB    $4, R5
	B      rows

oneRow:
	VLD1 (R0), QUAD0

oneTerm:
	VLD1.P (R7)(R1), QUAD16
	ADD_TERM(R2, 0)
	ADD    $1, R8
	CMP    R6, R8
	BLT    oneTerm
	VST1.P QUAD0, (R0)(R1)
	ADD    R3, R2
	SUB    $1, R5
	B      rows

done:
	RET

TEXT ·squaredNormsSIMD(SB), NOSPLIT, $0-64
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD x_base+24(FP), R2
	MOVD stride+48(FP), R3
	MOVD width+56(FP), R4
	CBZ  R1, done

row:
	ZERO_QUAD(V0, V1, V2, V3)
	MOVD R2, R5
	LSR  $4, R4, R6
	CBZ  R6, store

panel:
	VLD1.P 64(R5), QUAD4
	QUAD(FMLA_4S, 4, 4, 0)
	SUB    $1, R6
	CBNZ   R6, panel

store:
	REDUCE_QUAD(FADD_4S, 0)
	SUM_LANES_4S(0)
	FMOVS.P F0, 4(R0)
	ADD     R3<<2, R2
	SUB     $1, R1
	CBNZ    R1, row

done:
	RET

TEXT ·addRowsSIMD(SB), NOSPLIT, $0-104
	MOVD dst_base+0(FP), R0
	MOVD x_base+24(FP), R1
	MOVD stride+48(FP), R2
	MOVD labels_base+56(FP), R3
	MOVD labels_len+64(FP), R4
	MOVD weights_base+80(FP), R5
	LSL  $2, R2
	CBZ  R2, done
	CBZ  R4, done

row:
	MOVWU.P 4(R3), R6
	FMOVS.P 4(R5), F8
	MADD    R2, R0, R6, R6
	ADD     R2, R6, R7

panel:
	VLD1   (R6), QUAD0
	VLD1.P 64(R1), QUAD4
	QUAD_LANE(FMLA_LANE_4S, 8, 0, 4, 0)
	VST1.P QUAD0, 64(R6)
	CMP    R7, R6
	BLO    panel
	SUB    $1, R4
	CBNZ   R4, row

done:
	RET

// LOAD_BIASED sets quad 0 to score + bias for the panel at column R6.
#define LOAD_BIASED \
	ADD  R6<<2, R3, R7; \
	ADD  R6<<2, R4, R8; \
	VLD1 (R7), QUAD0;   \
	VLD1 (R8), QUAD4;   \
	QUAD(FADD_4S, 4, 0, 0)

// It finds a row's maximum, and then searches for it backwards without a branch on the data.
TEXT ·argMaxSIMD(SB), NOSPLIT, $0-96
	MOVD columns_base+0(FP), R0
	MOVD columns_len+8(FP), R1
	MOVD sums_base+24(FP), R2
	MOVD scores_base+48(FP), R3
	MOVD bias_base+72(FP), R4
	MOVD bias_len+80(FP), R5
	LOAD_BIT_WEIGHTS(R6)
	MOVW $0xff800000, R11 // -Inf
	CBZ  R1, done

row:
	VDUP R11, V8.S4
	MOVD ZR, R6

maximum:
	LOAD_BIASED
	REDUCE_QUAD(FMAX_4S, 0)
	FMAX_4S(0, 8, 8)
	ADD     $16, R6
	CMP     R5, R6
	BLT     maximum
	FMAXV_4S(8, 8)
	FMOVS.P F8, 4(R2)
	VDUP    V8.S[0], V8.S4
	MOVD    ZR, R9 // the column, which stays 0 if the maximum is NaN

search:
	SUB  $16, R6
	LOAD_BIASED
	QUAD_BY(FCMEQ_4S, 8, 0, 0)
	GET_LANE_MASK(V0, V1, V2, V3, R7)
	COUNT_TRAILING_ZEROS(R7, R8)
	ADD  R6, R8
	CMP  ZR, R7
	CSEL NE, R8, R9, R9
	CBNZ R6, search

	MOVW.P R9, 4(R0)
	ADD    R5<<2, R3
	SUB    $1, R1
	CBNZ   R1, row

done:
	RET
