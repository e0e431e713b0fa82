#include "textflag.h"
#include "neon_arm64.h"

// START_SLICES loads the arguments of a sliced product.
//
//	R0 dst    R1 x    R2, R3, R4 the terms u, v, w    R5 the factors from the fifth
//	R6 slices    R7 their count    R8 columns    R9 values    V28, V29 the first four factors
#define START_SLICES \
	MOVD   dst_base+0(FP), R0;       \
	MOVD   x_base+24(FP), R1;        \
	MOVD   u_base+48(FP), R2;        \
	MOVD   v_base+72(FP), R3;        \
	MOVD   w_base+96(FP), R4;        \
	MOVD   factors_base+120(FP), R5; \
	MOVD   slices_base+144(FP), R6;  \
	MOVD   slices_len+152(FP), R7;   \
	MOVD   columns_base+168(FP), R8; \
	MOVD   values_base+192(FP), R9;  \
	VLD1.P 32(R5), [V28.D2, V29.D2]

// NEXT_SLICE sets R10 and R11 to the start and the end of the entries, and R12 to the
// base in x, whose rows have 1<<rowShift bytes. It branches to done after the last slice.
#define NEXT_SLICE(rowShift, done) \
	CBZ    R7, done;   \
	SUB    $1, R7;     \
	MOVW.P 4(R6), R10; \
	MOVW.P 4(R6), R11; \
	MOVW.P 4(R6), R12; \
	ADD    R12<<rowShift, R1, R12

// NEXT_ROW_ENTRY loads entry R13 of one row: its value to F16, and the address of its
// row of x to R14. It branches to end after the last entry.
#define NEXT_ROW_ENTRY(rowShift, end) \
	CMP   R11, R13;                \
	BGE   end;                     \
	MOVW  (R8)(R13<<2), R14;       \
	FMOVD (R9)(R13<<3), F16;       \
	ADD   R14<<rowShift, R12, R14; \
	ADD   $4, R13

// GATHER_PAIR loads the values of x at the two columns at offset(R13).
#define GATHER_PAIR(offset, scalar, vector) \
	LDPSW offset(R13), (R14, R15); \
	FMOVD (R12)(R14<<3), scalar;   \
	ADD   R15<<3, R12, R15;        \
	VLD1  (R15), vector.D[1]

#define ADD_VECTOR_TERM(term, factors, lane) VLD1.P 32(term), [V2.D2, V3.D2]; FMLA_LANE_2D(factors, lane, 2, 0); FMLA_LANE_2D(factors, lane, 3, 1)

// V0 and V1 have the sums of a slice's four rows.
TEXT ·slicedVectorSIMD(SB), NOSPLIT, $0-216
	START_SLICES

slice:
	NEXT_SLICE(3, done)
	VMOVI $0, V0.B16
	VMOVI $0, V1.B16

entries:
	CMP  R11, R10
	BGE  finish
	ADD  R10<<2, R8, R13
	GATHER_PAIR(0, F2, V2)
	GATHER_PAIR(8, F3, V3)
	ADD  R10<<3, R9, R13
	VLD1 (R13), [V4.D2, V5.D2]
	FMLA_2D(4, 2, 0)
	FMLA_2D(5, 3, 1)
	ADD  $4, R10
	B    entries

finish:
	FMUL_LANE_2D(28, 0, 0, 0)
	FMUL_LANE_2D(28, 0, 1, 1)
	ADD_VECTOR_TERM(R2, 28, 1)
	ADD_VECTOR_TERM(R3, 29, 0)
	ADD_VECTOR_TERM(R4, 29, 1)
	VST1.P [V0.D2, V1.D2], 32(R0)
	B      slice

done:
	RET

// LOAD_ROW loads 16 float64 values to two quads, and moves address past them.
#define LOAD_ROW(address, lower, upper)  VLD1.P 64(address), lower; VLD1.P 64(address), upper
#define STORE_ROW(lower, upper, address) VST1.P lower, 64(address); VST1.P upper, 64(address)

// ADD_SCALED_ROW adds the row at address, times a lane of factors, to V0 to V7.
#define ADD_SCALED_ROW(address, factors, lane) LOAD_ROW(address, QUAD8, QUAD12); OCTET_LANE(FMLA_LANE_2D, factors, lane, 8, 0)

// R15 is the row within the slice.
TEXT ·slicedPanelSIMD(SB), NOSPLIT, $0-216
	START_SLICES

slice:
	NEXT_SLICE(7, done)
	MOVD ZR, R15

row:
	ZERO_QUAD(V0, V1, V2, V3)
	ZERO_QUAD(V4, V5, V6, V7)
	ADD R15, R10, R13

entry:
	NEXT_ROW_ENTRY(7, finish)
	ADD_SCALED_ROW(R14, 16, 0)
	B entry

finish:
	OCTET_LANE(FMUL_LANE_2D, 28, 0, 0, 0)
	ADD_SCALED_ROW(R2, 28, 1)
	ADD_SCALED_ROW(R3, 29, 0)
	ADD_SCALED_ROW(R4, 29, 1)
	STORE_ROW(QUAD0, QUAD4, R0)
	ADD $1, R15
	TBZ $2, R15, row
	B   slice

done:
	RET

#define ADD_NARROW_ROW(address, factors, lane) VLD1.P 64(address), QUAD4; QUAD_LANE(FMLA_LANE_4S, factors, lane, 4, 0)

// R15 is the row within the slice. V30 has the four factors in float32, and quad 24 those of the lanes.
TEXT ·slicedNarrowSIMD(SB), NOSPLIT, $0-216
	START_SLICES
	FCVTN_2D(28, 30)
	FCVTN2_2D(29, 30)
	VLD1 (R5), QUAD24

slice:
	NEXT_SLICE(6, done)
	MOVD ZR, R15

row:
	ZERO_QUAD(V0, V1, V2, V3)
	ADD R15, R10, R13

entry:
	NEXT_ROW_ENTRY(6, finish)
	FCVTDS F16, F16
	ADD_NARROW_ROW(R14, 16, 0)
	B      entry

finish:
	QUAD_LANE(FMUL_LANE_4S, 30, 0, 0, 0)
	VLD1.P 64(R2), QUAD4
	QUAD(FMLA_4S, 24, 4, 0)
	ADD_NARROW_ROW(R3, 30, 2)
	ADD_NARROW_ROW(R4, 30, 3)
	VST1.P QUAD0, 64(R0)
	ADD    $1, R15
	TBZ    $2, R15, row
	B      slice

done:
	RET

TEXT ·laneDotsSIMD(SB), NOSPLIT, $0-72
	MOVD sums_base+0(FP), R0
	MOVD x_base+24(FP), R1
	MOVD x_len+32(FP), R2
	MOVD y_base+48(FP), R3
	ZERO_QUAD(V0, V1, V2, V3)
	ZERO_QUAD(V4, V5, V6, V7)
	CBZ  R2, done

row:
	LOAD_ROW(R1, QUAD8, QUAD12)
	LOAD_ROW(R3, QUAD16, QUAD20)
	QUAD(FMLA_2D, 16, 8, 0)
	QUAD(FMLA_2D, 20, 12, 4)
	SUB  $16, R2
	CBNZ R2, row

done:
	STORE_ROW(QUAD0, QUAD4, R0)
	RET

// V16 to V23 are alpha, and V24 to V31 beta.
TEXT ·laneCombineSIMD(SB), NOSPLIT, $0-120
	MOVD dst_base+0(FP), R0
	MOVD alpha_base+24(FP), R4
	MOVD x_base+48(FP), R1
	MOVD x_len+56(FP), R2
	MOVD beta_base+72(FP), R5
	MOVD y_base+96(FP), R3
	LOAD_ROW(R4, QUAD16, QUAD20)
	LOAD_ROW(R5, QUAD24, QUAD28)
	CBZ  R2, done

row:
	LOAD_ROW(R1, QUAD0, QUAD4)
	LOAD_ROW(R3, QUAD8, QUAD12)
	QUAD(FMUL_2D, 16, 0, 0)
	QUAD(FMUL_2D, 20, 4, 4)
	QUAD(FMLA_2D, 24, 8, 0)
	QUAD(FMLA_2D, 28, 12, 4)
	STORE_ROW(QUAD0, QUAD4, R0)
	SUB  $16, R2
	CBNZ R2, row

done:
	RET

// It takes two rows of dst at a time, whose sums fill V0 to V15.
TEXT ·panelProductSIMD(SB), NOSPLIT, $0-88
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD left_base+24(FP), R2
	MOVD rowStride+48(FP), R3
	MOVD stepStride+56(FP), R4
	MOVD right_base+64(FP), R5
	MOVD right_len+72(FP), R6
	LSR  $5, R1
	ADD  R6<<3, R5, R9
	CBZ  R1, done
	CBZ  R6, done

twoRows:
	MOVD R0, R7
	LOAD_ROW(R7, QUAD0, QUAD4)
	LOAD_ROW(R7, QUAD8, QUAD12)
	MOVD R2, R7
	MOVD R5, R8

step:
	LOAD_ROW(R8, QUAD16, QUAD20)
	FMOVD (R7), F24
	FMOVD (R7)(R3<<3), F25
	OCTET_LANE(FMLA_LANE_2D, 24, 0, 16, 0)
	OCTET_LANE(FMLA_LANE_2D, 25, 0, 16, 8)
	ADD   R4<<3, R7
	CMP   R9, R8
	BLO   step

	STORE_ROW(QUAD0, QUAD4, R0)
	STORE_ROW(QUAD8, QUAD12, R0)
	ADD  R3<<4, R2
	SUB  $1, R1
	CBNZ R1, twoRows

done:
	RET
