#include "textflag.h"

// func prefetchLabelled(columns, labels []int32, elements unsafe.Pointer, elementSize uintptr)
TEXT ·prefetchLabelled(SB), NOSPLIT, $0-64
	MOVQ columns_base+0(FP), SI
	MOVQ columns_len+8(FP), CX
	MOVQ labels_base+24(FP), DI
	MOVQ elements+48(FP), DX
	MOVQ elementSize+56(FP), BX
	LEAQ (SI)(CX*4), SI
	NEGQ CX
	JZ   done

entry:
	MOVL       (SI)(CX*4), AX
	MOVL       (DI)(AX*4), AX
	IMULQ      BX, AX
	PREFETCHT0 (DX)(AX*1)
	INCQ       CX
	JNZ        entry

done:
	RET
