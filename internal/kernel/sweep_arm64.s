#include "textflag.h"
#include "neon_arm64.h"

// The weights of a pattern are nil, which the other routine tests for each row.
TEXT ·sweepPatternSIMD(SB), NOSPLIT, $0-248
	JMP ·sweepWeightedSIMD(SB)

// Quad 0 is the new row, 16 the mean, and 20 the sums.
TEXT ·sweepWeightedSIMD(SB), NOSPLIT, $0-248
	START_ROWS
	MOVD  dst_base+0(FP), R0
	MOVD  terms_base+160(FP), R9
	MOVD  mean_base+184(FP), R12
	VLD1  (R12), QUAD16
	ZERO_QUAD(V20, V21, V22, V23)
	FMOVS alpha+232(FP), F24
	FMOVS beta+236(FP), F25
	FMOVS gamma+240(FP), F26
	FMOVS maxWeight+244(FP), F30

row:
	NEXT_ROW(done)
	ZERO_QUAD(V0, V1, V2, V3)
	CMP  R11, R10
	BGE  finish
	CBNZ R8, weighted

pattern:
	LOAD_NEIGHBOR
	QUAD(FADD_4S, 4, 0, 0)
	NEXT_ENTRY(pattern)
	B finish

weighted:
	LOAD_NEIGHBOR
	LOAD_WEIGHT(F27)
	FMINS F30, F27
	QUAD_LANE(FMLA_LANE_4S, 27, 0, 4, 0)
	NEXT_ENTRY(weighted)

finish:
	VLD1.P  8(R9), [V28.S2]  // the self weight and the degree
	FMOVS.P 4(R9), F29       // the inverse mass
	FMULS   F24, F29
	VLD1.P  (R1)(R3), QUAD4
	VLD1    (R0), QUAD8
	QUAD_LANE(FMLA_LANE_4S, 28, 0, 4, 0)
	QUAD_LANE(FMLS_LANE_4S, 28, 1, 16, 0)
	QUAD_LANE(FMUL_LANE_4S, 29, 0, 0, 0)
	QUAD_LANE(FMLA_LANE_4S, 25, 0, 4, 0)
	QUAD_LANE(FMLA_LANE_4S, 26, 0, 8, 0)
	QUAD_LANE(FMLA_LANE_4S, 28, 1, 0, 20)
	VST1.P  QUAD0, (R0)(R3)
	B       row

done:
	MOVD sums_base+208(FP), R12
	VST1 QUAD20, (R12)
	RET
