#include "textflag.h"
#include "neon_arm64.h"

// Both routines take the columns four at a time and then one by one, and likewise the rows.
//
//	R0 y    R1 its length    R2 m    R3 stride    R4 c    R5 the columns that remain

// START_PASS points R8 at y, and R10 to R13 at the next four columns. R6 and R7 count
// the groups of four rows and the other rows.
#define START_PASS \
	MOVD R0, R8;          \
	MOVD R2, R10;         \
	ADD  R3<<3, R10, R11; \
	ADD  R3<<3, R11, R12; \
	ADD  R3<<3, R12, R13; \
	LSR  $2, R1, R6;      \
	AND  $3, R1, R7

// Four rows of y are in V0 and V1, or one in F0. The factor is a register's number or name.
#define SUBTRACT_FOUR(column, factor) VLD1.P 32(column), [V2.D2, V3.D2]; FMLS_LANE_2D(factor, 0, 2, 0); FMLS_LANE_2D(factor, 0, 3, 1)
#define SUBTRACT_ONE(column, factor)  FMOVD.P 8(column), F2; FMSUBD factor, F0, F2, F0

TEXT ·subtractColumnsSIMD(SB), NOSPLIT, $0-80
	MOVD y_base+0(FP), R0
	MOVD y_len+8(FP), R1
	MOVD m_base+24(FP), R2
	MOVD stride+48(FP), R3
	MOVD c_base+56(FP), R4
	MOVD c_len+64(FP), R5

pass:
	CBZ     R5, done
	START_PASS
	CMP     $4, R5
	BLT     oneColumn
	FLDPD.P 16(R4), (F16, F17)
	FLDPD.P 16(R4), (F18, F19)
	ADD     R3<<5, R2
	SUB     $4, R5
	CBZ     R6, fourColumnsOneRow

fourColumnsFourRows:
	VLD1   (R8), [V0.D2, V1.D2]
	SUBTRACT_FOUR(R10, 16)
	SUBTRACT_FOUR(R11, 17)
	SUBTRACT_FOUR(R12, 18)
	SUBTRACT_FOUR(R13, 19)
	VST1.P [V0.D2, V1.D2], 32(R8)
	SUB    $1, R6
	CBNZ   R6, fourColumnsFourRows

fourColumnsOneRow:
	CBZ     R7, pass
	FMOVD   (R8), F0
	SUBTRACT_ONE(R10, F16)
	SUBTRACT_ONE(R11, F17)
	SUBTRACT_ONE(R12, F18)
	SUBTRACT_ONE(R13, F19)
	FMOVD.P F0, 8(R8)
	SUB     $1, R7
	B       fourColumnsOneRow

oneColumn:
	FMOVD.P 8(R4), F16
	ADD     R3<<3, R2
	SUB     $1, R5
	CBZ     R6, oneColumnOneRow

oneColumnFourRows:
	VLD1   (R8), [V0.D2, V1.D2]
	SUBTRACT_FOUR(R10, 16)
	VST1.P [V0.D2, V1.D2], 32(R8)
	SUB    $1, R6
	CBNZ   R6, oneColumnFourRows

oneColumnOneRow:
	CBZ     R7, pass
	FMOVD   (R8), F0
	SUBTRACT_ONE(R10, F16)
	FMOVD.P F0, 8(R8)
	SUB     $1, R7
	B       oneColumnOneRow

done:
	RET

// A column's partial sums are in the registers sum and sum+4. A scalar load clears the upper lane.
#define DOT_FOUR(column, sum) VLD1.P 32(column), [V2.D2, V3.D2]; FMLA_2D(2, 0, sum); FMLA_2D(3, 1, sum+4)
#define DOT_ONE(column, sum)  FMOVD.P 8(column), F2; FMLA_2D(2, 0, sum)

TEXT ·dotColumnsSIMD(SB), NOSPLIT, $0-80
	MOVD c_base+0(FP), R4
	MOVD c_len+8(FP), R5
	MOVD m_base+24(FP), R2
	MOVD stride+48(FP), R3
	MOVD y_base+56(FP), R0
	MOVD y_len+64(FP), R1

pass:
	CBZ R5, done
	START_PASS
	ZERO_QUAD(V16, V17, V18, V19)
	ZERO_QUAD(V20, V21, V22, V23)
	CMP $4, R5
	BLT oneColumn
	CBZ R6, fourColumnsOneRow

fourColumnsFourRows:
	VLD1.P 32(R8), [V0.D2, V1.D2]
	DOT_FOUR(R10, 16)
	DOT_FOUR(R11, 17)
	DOT_FOUR(R12, 18)
	DOT_FOUR(R13, 19)
	SUB    $1, R6
	CBNZ   R6, fourColumnsFourRows

fourColumnsOneRow:
	CBZ     R7, storeFour
	FMOVD.P 8(R8), F0
	DOT_ONE(R10, 16)
	DOT_ONE(R11, 17)
	DOT_ONE(R12, 18)
	DOT_ONE(R13, 19)
	SUB     $1, R7
	B       fourColumnsOneRow

storeFour:
	QUAD(FADD_2D, 20, 16, 16)
	FADDP_2D(17, 16, 16)
	FADDP_2D(19, 18, 17)
	VST1.P [V16.D2, V17.D2], 32(R4)
	ADD    R3<<5, R2
	SUB    $4, R5
	B      pass

oneColumn:
	CBZ R6, oneColumnOneRow

oneColumnFourRows:
	VLD1.P 32(R8), [V0.D2, V1.D2]
	DOT_FOUR(R10, 16)
	SUB    $1, R6
	CBNZ   R6, oneColumnFourRows

oneColumnOneRow:
	CBZ     R7, storeOne
	FMOVD.P 8(R8), F0
	DOT_ONE(R10, 16)
	SUB     $1, R7
	B       oneColumnOneRow

storeOne:
	FADD_2D(20, 16, 16)
	FADDP_2D(16, 16, 16)
	FMOVD.P F16, 8(R4)
	ADD     R3<<3, R2
	SUB     $1, R5
	B       pass

done:
	RET
