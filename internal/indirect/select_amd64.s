#include "go_asm.h"
#include "textflag.h"
#include "prefetch_amd64.h"

// BEGIN_ENTRIES loops over the rows from SI up to R11 of the Rows at DI, with each column in CX.
#define BEGIN_ENTRIES \
	MOVQ Rows_Offsets(DI), R12;        \
	MOVQ Rows_Columns(DI), R8;         \
	XORL R9, R9;                       \
	LEAQ (SI)(R11*4), R11;             \
	JMP  next;                         \
row:                                   \
	PREFETCH_ROW(SI, R11, R12, R8, R9, R9) \
	MOVL (SI), CX;                     \
	ADDQ $4, SI;                       \
	MOVQ (R12)(CX*8), AX;              \
	MOVQ 8(R12)(CX*8), BX;             \
	CMPQ AX, BX;                       \
	JGE  next;                         \
entry:                                 \
	MOVL (R8)(AX*4), CX

#define END_ENTRIES \
	INCQ AX;      \
	CMPQ AX, BX;  \
	JLT  entry;   \
next:             \
	CMPQ SI, R11; \
	JCS  row

// func renameColumns(r *Rows, dst, rows, positions []int32) int32
TEXT ·renameColumns(SB), NOSPLIT, $0-84
	MOVQ r+0(FP), DI
	MOVQ dst_base+8(FP), R13
	MOVQ rows_base+32(FP), SI
	MOVQ rows_len+40(FP), R11
	MOVQ positions_base+56(FP), R10
	XORL DX, DX
	BEGIN_ENTRIES
	MOVL (R10)(CX*4), CX
	DECL CX
	ORL  CX, DX
	MOVL CX, (R13)
	ADDQ $4, R13
	END_ENTRIES
	MOVL DX, ret+80(FP)
	RET

// func findUnmarkedColumns(r *Rows, dst, rows []int32, marks []uint64) int
TEXT ·findUnmarkedColumns(SB), NOSPLIT, $0-88
	MOVQ r+0(FP), DI
	MOVQ dst_base+8(FP), R13
	MOVQ rows_base+32(FP), SI
	MOVQ rows_len+40(FP), R11
	MOVQ marks_base+56(FP), R10
	XORL R14, R14
	BEGIN_ENTRIES
	MOVL CX, (R13)(R14*4)
	MOVL CX, DX
	SHRL $6, DX
	MOVQ (R10)(DX*8), DX
	BTQ  CX, DX
	SBBQ $-1, R14
	END_ENTRIES
	MOVQ R14, ret+80(FP)
	RET
