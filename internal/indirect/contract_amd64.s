#include "go_asm.h"
#include "textflag.h"
#include "prefetch_amd64.h"

// FIND_POSITION sets DX to the position of the column of entry AX, and appends it if it is new.
#define FIND_POSITION \
	MOVL    (R8)(AX*4), CX;  \
	MOVL    (R10)(CX*4), CX; \
	MOVLQSX (R11)(CX*4), DX; \
	CMPQ    DX, R14;         \
	CMOVQCS R15, DX;         \
	ADCQ    $0, R15;         \
	MOVL    DX, (R11)(CX*4); \
	MOVL    CX, (R12)(DX*4)

// func addRows(c *Contraction, members []int32) int
TEXT ·addRows(SB), NOSPLIT, $24-40
	MOVQ  c+0(FP), DI
	MOVQ  members_base+8(FP), SI
	MOVQ  members_len+16(FP), AX
	LEAQ  (SI)(AX*4), AX
	MOVQ  AX, membersEnd-8(SP)
	MOVQ  (Contraction_Fine+Rows_Columns)(DI), R8
	MOVQ  (Contraction_Fine+Rows_Values+Values_first)(DI), R9
	MOVSS (Contraction_Fine+Rows_Values+Values_limit)(DI), X3
	MOVBQZX (Contraction_Fine+Rows_Values+Values_width)(DI), AX
	MOVQ  AX, valueWidth-24(SP)
	MOVQ  Contraction_Labels(DI), R10
	MOVQ  Contraction_Positions(DI), R11
	MOVQ  Contraction_Origin(DI), AX
	MOVQ  Contraction_Columns(DI), R12
	LEAQ  (R12)(AX*4), R12
	MOVQ  Contraction_Sums(DI), R13
	LEAQ  (R13)(AX*8), R13
	MOVQ  (Contraction_Columns+8)(DI), BX
	SUBQ  AX, BX
	MOVQ  BX, capacity-16(SP)
	MOVQ  Contraction_RowStart(DI), R14
	MOVQ  Contraction_End(DI), R15
	JMP   next

member:
	MOVQ (Contraction_Fine+Rows_Offsets)(DI), BX
	PREFETCH_ROW(SI, membersEnd-8(SP), BX, R8, R9, valueWidth-24(SP))
	MOVL (SI), CX
	MOVQ (BX)(CX*8), AX
	MOVQ 8(BX)(CX*8), BX
	LEAQ (R15)(BX*1), DX
	SUBQ AX, DX
	CMPQ DX, capacity-16(SP)
	JGT  done
	ADDQ $4, SI

	// A new row starts without a branch.
	MOVL    (R10)(CX*4), CX
	MOVQ    Contraction_Row(DI), DX
	MOVL    $0, (R11)(DX*4)
	CMPQ    CX, DX
	CMOVQNE R15, R14
	MOVQ    CX, Contraction_Row(DI)
	MOVQ    CX, DX
	SUBQ    Contraction_FirstRow(DI), DX
	MOVQ    DX, X2
	NOTQ    DX
	MOVL    DX, (R11)(CX*4)
	CMPQ    AX, BX
	JGE     added
	TESTQ   R9, R9
	JZ      pattern
	CMPQ    valueWidth-24(SP), $8
	JEQ     double

single:
	FIND_POSITION
	MOVSS    (R9)(AX*4), X0
	MINSS    X3, X0
	CVTSS2SD X0, X0
	ADDSD    (R13)(DX*8), X0
	MOVSD    X0, (R13)(DX*8)
	INCQ     AX
	CMPQ     AX, BX
	JLT      single
	JMP      added

double:
	FIND_POSITION
	MOVSD (R13)(DX*8), X0
	ADDSD (R9)(AX*8), X0
	MOVSD X0, (R13)(DX*8)
	INCQ  AX
	CMPQ  AX, BX
	JLT   double
	JMP   added

pattern:
	FIND_POSITION
	INCQ  (R13)(DX*8)
	INCQ  AX
	CMPQ  AX, BX
	JLT   pattern

added:
	MOVQ X2, DX
	MOVQ Contraction_Ends(DI), CX
	MOVQ R15, (CX)(DX*8)

next:
	CMPQ SI, membersEnd-8(SP)
	JCS  member

done:
	MOVQ R14, Contraction_RowStart(DI)
	MOVQ R15, Contraction_End(DI)
	SUBQ members_base+8(FP), SI
	SHRQ $2, SI
	MOVQ SI, ret+32(FP)
	RET
