// PREFETCH_ROW prefetches the offset of the row that is 16 ahead in a list, and the entries
// of the one 8 ahead. It overwrites AX and CX.
#define PREFETCH_ROW(list, listEnd, offsets, columns, values, valueWidth) \
	LEAQ       64(list), AX;         \
	CMPQ       AX, listEnd;          \
	JCC        prefetched;           \
	MOVL       (AX), AX;             \
	PREFETCHT0 (offsets)(AX*8);      \
	MOVL       32(list), CX;         \
	MOVQ       (offsets)(CX*8), AX;  \
	PREFETCHT0 (columns)(AX*4);      \
	PREFETCHT0 60(columns)(AX*4);    \
	TESTQ      values, values;       \
	JZ         prefetched;           \
	IMULQ      valueWidth, AX;       \
	PREFETCHT0 (values)(AX*1);       \
	PREFETCHT0 64(values)(AX*1);     \
prefetched:
