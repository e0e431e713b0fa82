// The macros that the NEON routines share. Operands are in Go's order, with the destination last.
//
// The routines use R0 to R15 and R19 to R25 only: the linker, Apple's systems and Go reserve the others.

// Encodings. Go's assembler lacks these instructions, or the form with a lane
// operand, so the macros take the numbers of the vector registers.

#define ENCODE2(opcode, n, d)    WORD $((opcode) | ((n)<<5) | (d))
#define ENCODE3(opcode, m, n, d) ENCODE2((opcode) | ((m)<<16), n, d)
#define ENCODE_LANE_S(opcode, m, lane, n, d) ENCODE3((opcode) | (((lane)&1)<<21) | (((lane)>>1)<<11), m, n, d)
#define ENCODE_LANE_D(opcode, m, lane, n, d) ENCODE3((opcode) | ((lane)<<11), m, n, d)

// d = n op m
#define FADD_4S(m, n, d)  ENCODE3(0x4e20d400, m, n, d)
#define FADD_2D(m, n, d)  ENCODE3(0x4e60d400, m, n, d)
#define FSUB_2D(m, n, d)  ENCODE3(0x4ee0d400, m, n, d)
#define FMUL_4S(m, n, d)  ENCODE3(0x6e20dc00, m, n, d)
#define FMUL_2D(m, n, d)  ENCODE3(0x6e60dc00, m, n, d)
#define FMAX_4S(m, n, d)  ENCODE3(0x4e20f400, m, n, d)
#define FMAX_2D(m, n, d)  ENCODE3(0x4e60f400, m, n, d)
#define FMIN_2D(m, n, d)  ENCODE3(0x4ee0f400, m, n, d)
#define MUL_8H(m, n, d)   ENCODE3(0x4e609c00, m, n, d)
#define MUL_4S(m, n, d)   ENCODE3(0x4ea09c00, m, n, d)
#define BIC_16B(m, n, d)  ENCODE3(0x4e601c00, m, n, d)
#define USHL_2D(m, n, d)  ENCODE3(0x6ee04400, m, n, d)
#define FCMEQ_4S(m, n, d) ENCODE3(0x4e20e400, m, n, d)
#define FCMGT_4S(m, n, d) ENCODE3(0x6ea0e400, m, n, d)
#define FCMGT_2D(m, n, d) ENCODE3(0x6ee0e400, m, n, d)
#define CMHI_16B(m, n, d) ENCODE3(0x6e203400, m, n, d)
#define CMHI_4S(m, n, d)  ENCODE3(0x6ea03400, m, n, d)

// d += n·m, and d = n | m. Go has these, but cannot compute the register names of a quad.
#define FMLA_4S(m, n, d) ENCODE3(0x4e20cc00, m, n, d)
#define FMLA_2D(m, n, d) ENCODE3(0x4e60cc00, m, n, d)
#define ORR_16B(m, n, d) ENCODE3(0x4ea01c00, m, n, d)

// d = n·m[lane], d += n·m[lane] and d -= n·m[lane]
#define FMUL_LANE_4S(m, lane, n, d) ENCODE_LANE_S(0x4f809000, m, lane, n, d)
#define FMLA_LANE_4S(m, lane, n, d) ENCODE_LANE_S(0x4f801000, m, lane, n, d)
#define FMLS_LANE_4S(m, lane, n, d) ENCODE_LANE_S(0x4f805000, m, lane, n, d)
#define FMUL_LANE_2D(m, lane, n, d) ENCODE_LANE_D(0x4fc09000, m, lane, n, d)
#define FMLA_LANE_2D(m, lane, n, d) ENCODE_LANE_D(0x4fc01000, m, lane, n, d)
#define FMLS_LANE_2D(m, lane, n, d) ENCODE_LANE_D(0x4fc05000, m, lane, n, d)

// Sums of adjacent lanes: those of n and then of m, or those of n in lanes of twice the size.
#define FADDP_4S(m, n, d) ENCODE3(0x6e20d400, m, n, d)
#define FADDP_2D(m, n, d) ENCODE3(0x6e60d400, m, n, d)
#define UADDLP_16B(n, d)  ENCODE2(0x6e202800, n, d)
#define UADDLP_8H(n, d)   ENCODE2(0x6e602800, n, d)
#define UADDLP_4S(n, d)   ENCODE2(0x6ea02800, n, d)

// The largest lane of n, in lane 0 of d.
#define FMAXV_4S(n, d) ENCODE2(0x6e30f800, n, d)
#define UMAXV_4S(n, d) ENCODE2(0x6eb0a800, n, d)

#define NEG_2D(n, d) ENCODE2(0x6ee0b800, n, d)

// Two float64 values as float32, in the lower or the upper half of d.
#define FCVTN_2D(n, d)  ENCODE2(0x0e616800, n, d)
#define FCVTN2_2D(n, d) ENCODE2(0x4e616800, n, d)

// Quads. A quad is four consecutive registers, named by the first: 16 float32
// or 8 float64 values. These lists are for loads and stores of either type.

#define QUAD0  [V0.B16, V1.B16, V2.B16, V3.B16]
#define QUAD4  [V4.B16, V5.B16, V6.B16, V7.B16]
#define QUAD8  [V8.B16, V9.B16, V10.B16, V11.B16]
#define QUAD12 [V12.B16, V13.B16, V14.B16, V15.B16]
#define QUAD16 [V16.B16, V17.B16, V18.B16, V19.B16]
#define QUAD20 [V20.B16, V21.B16, V22.B16, V23.B16]
#define QUAD24 [V24.B16, V25.B16, V26.B16, V27.B16]
#define QUAD28 [V28.B16, V29.B16, V30.B16, V31.B16]

// QUAD applies op to the quads m, n and d. In QUAD_BY, m is one register, and in QUAD_LANE one lane.
#define QUAD(op, m, n, d)            op(m, n, d); op(m+1, n+1, d+1); op(m+2, n+2, d+2); op(m+3, n+3, d+3)
#define QUAD_BY(op, m, n, d)         op(m, n, d); op(m, n+1, d+1); op(m, n+2, d+2); op(m, n+3, d+3)
#define QUAD_LANE(op, m, lane, n, d) op(m, lane, n, d); op(m, lane, n+1, d+1); op(m, lane, n+2, d+2); op(m, lane, n+3, d+3)

// OCTET_LANE is QUAD_LANE on eight registers: 16 float64 values.
#define OCTET_LANE(op, m, lane, n, d) QUAD_LANE(op, m, lane, n, d); QUAD_LANE(op, m, lane, n+4, d+4)

#define ZERO_QUAD(a, b, c, d) VMOVI $0, a.B16; VMOVI $0, b.B16; VMOVI $0, c.B16; VMOVI $0, d.B16

// REDUCE_QUAD combines the registers of quad d by op, into register d.
#define REDUCE_QUAD(op, d) op(d+1, d, d); op(d+3, d+2, d+2); op(d+2, d, d)

// SUM_LANES_4S leaves the sum of all lanes of d in each.
#define SUM_LANES_4S(d) FADDP_4S(d, d, d); FADDP_4S(d, d, d)

// Bit masks. NEON has no instruction that gathers one bit of each lane, so the
// lanes of a comparison are weighted by the powers of two in V31, and added.

#define LOAD_BIT_WEIGHTS(scratch) MOVD $0x8040201008040201, scratch; VDUP scratch, V31.D2

// GET_LANE_MASK sets bit i of mask to 32-bit lane i of the quad a, b, c, d, which it overwrites.
#define GET_LANE_MASK(a, b, c, d, mask) \
	VUZP1 b.H8, a.H8, a.H8;      \
	VUZP1 d.H8, c.H8, c.H8;      \
	VUZP1 c.B16, a.B16, a.B16;   \
	VAND  V31.B16, a.B16, a.B16; \
	VADDP a.B16, a.B16, a.B16;   \
	VADDP a.B16, a.B16, a.B16;   \
	VADDP a.B16, a.B16, a.B16;   \
	VMOV  a.H[0], mask

#define COUNT_TRAILING_ZEROS(bits, count) RBIT bits, count; CLZ count, count

// Sparse rows. These macros take the first eight arguments of the sweep and the partner search.
//
//	R1  own      R2  x        R3  the stride in bytes
//	R4  offsets  R5  the rows that remain
//	R6  columns  R7  columns + lookahead  R8  weights, or 0
//	R10 the entry, and R11 the end of its row

#define START_ROWS \
	MOVD own_base+24(FP), R1;      \
	MOVD x_base+48(FP), R2;        \
	MOVD stride+72(FP), R3;        \
	MOVD offsets_base+80(FP), R4;  \
	MOVD offsets_len+88(FP), R5;   \
	MOVD columns_base+104(FP), R6; \
	MOVD weights_base+128(FP), R8; \
	MOVD lookahead+152(FP), R7;    \
	LSL  $2, R3;                   \
	ADD  R7<<2, R6, R7;            \
	MOVD (R4), R10

// NEXT_ROW branches to done after the last row.
#define NEXT_ROW(done) SUB $1, R5; CBZ R5, done; MOVD.W 8(R4), R11

// LOAD_NEIGHBOR loads the entry's row of x to quad 4 and its column to R13, and
// prefetches the row of the later column R12.
#define LOAD_NEIGHBOR \
	MOVWU (R7)(R10<<2), R12; \
	MOVWU (R6)(R10<<2), R13; \
	MADD  R3, R2, R12, R14;  \
	MADD  R3, R2, R13, R15;  \
	PRFM  (R14), PLDL1KEEP;  \
	VLD1  (R15), QUAD4

#define LOAD_WEIGHT(weight) FMOVS (R8)(R10<<2), weight

// NEXT_ENTRY branches to loop unless the row has ended.
#define NEXT_ENTRY(loop) ADD $1, R10; CMP R11, R10; BLT loop
