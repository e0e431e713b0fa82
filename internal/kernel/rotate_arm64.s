#include "textflag.h"
#include "neon_arm64.h"

// V0 to V7 keep the row that consecutive rotations share, and V24 has the cosine and the sine.
TEXT ·rotateRowsSIMD(SB), NOSPLIT, $0-48
	MOVD panel_base+0(FP), R0
	MOVD rotations_base+24(FP), R2
	MOVD rotations_len+32(FP), R3
	ADD  R3<<7, R0 // the halves of the lower row are at R0 and R1
	ADD  $64, R0, R1
	VLD1 (R0), QUAD0
	VLD1 (R1), QUAD4
	CBZ  R3, done

rotation:
	VLD1.P 16(R2), [V24.D2]
	SUB    $128, R0, R4
	SUB    $128, R1, R5
	VLD1   (R4), QUAD8
	VLD1   (R5), QUAD12
	OCTET_LANE(FMUL_LANE_2D, 24, 1, 8, 16)
	OCTET_LANE(FMLA_LANE_2D, 24, 0, 0, 16)
	VST1   QUAD16, (R0)
	VST1   QUAD20, (R1)
	OCTET_LANE(FMUL_LANE_2D, 24, 0, 8, 8)
	OCTET_LANE(FMLS_LANE_2D, 24, 1, 0, 8)
	QUAD(ORR_16B, 8, 8, 0)
	QUAD(ORR_16B, 12, 12, 4)
	MOVD   R4, R0
	MOVD   R5, R1
	SUB    $1, R3
	CBNZ   R3, rotation

done:
	VST1 QUAD0, (R0)
	VST1 QUAD4, (R1)
	RET
