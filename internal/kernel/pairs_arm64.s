#include "textflag.h"
#include "neon_arm64.h"

#define EACH_BYTE 0x0101010101010101

// ZERO_FLAG makes a conditional comparison that is skipped count as equal.
#define ZERO_FLAG 4

// LOAD_MULTIPLIERS fills V27 to V29 for CONVERT_DIGITS.
#define LOAD_MULTIPLIERS(scratch) \
	MOVD $((10<<8)|1), scratch;    \
	VDUP scratch, V27.H8;          \
	MOVD $((100<<16)|1), scratch;  \
	VDUP scratch, V28.S4;          \
	MOVD $((1<<32)|10000), scratch; \
	VDUP scratch, V29.D2

// CONVERT_DIGITS turns the eight digits in each half of a register, given by its number
// and its name, into two 32-bit lanes whose sum is their value.
#define CONVERT_DIGITS(number, name) \
	MUL_8H(27, number, number);  \
	VUSHR $8, name.H8, name.H8;  \
	MUL_4S(28, number, number);  \
	VUSHR $16, name.S4, name.S4; \
	MUL_4S(29, number, number)

// FIND_NEWLINES sets bit i of mask if byte i of the 64 at address is that in V30.
#define FIND_NEWLINES(address, mask) \
	VLD1  (address), QUAD4;        \
	VCMEQ V30.B16, V4.B16, V4.B16; \
	VCMEQ V30.B16, V5.B16, V5.B16; \
	VCMEQ V30.B16, V6.B16, V6.B16; \
	VCMEQ V30.B16, V7.B16, V7.B16; \
	VAND  V31.B16, V4.B16, V4.B16; \
	VAND  V31.B16, V5.B16, V5.B16; \
	VAND  V31.B16, V6.B16, V6.B16; \
	VAND  V31.B16, V7.B16, V7.B16; \
	VADDP V5.B16, V4.B16, V4.B16;  \
	VADDP V7.B16, V6.B16, V6.B16;  \
	VADDP V6.B16, V4.B16, V4.B16;  \
	VADDP V4.B16, V4.B16, V4.B16;  \
	FMOVD F4, mask

// SCAN_NUMBER moves R7 past up to eight digits, loads the next byte to R8, and leaves the digits'
// values at the top of word. It branches to invalid if there is none, or at a leading zero.
#define SCAN_NUMBER(word, invalid) \
	MOVD  (R7), word;               \
	EOR   $(0x30*EACH_BYTE), word;  \
	ADD   R24, word, R9;            \
	ORR   word, R9;                 \
	AND   $0x8080808080808080, R9;  \
	COUNT_TRAILING_ZEROS(R9, R9);   \
	LSR   $3, R9;                   \
	CBZ   R9, invalid;              \
	TST   $0xff, word;              \
	CCMP  EQ, R9, $1, $ZERO_FLAG;   \
	BNE   invalid;                  \
	MOVBU (R7)(R9), R8;             \
	ADD   R9, R7;                   \
	NEG   R9<<3, R9;                \
	LSL   R9, word

// The tails of whole lines are nil, which the other routine tests for each line.
TEXT ·pairsSIMD(SB), NOSPLIT, $0-128
	JMP ·pairsWithTailsSIMD(SB)

// R5 is the start of the line, R7 the position in it, and R14 the count of lines.
TEXT ·pairsWithTailsSIMD(SB), NOSPLIT, $0-128
	MOVD  rows_base+0(FP), R0
	MOVD  rows_len+8(FP), R1
	MOVD  cols_base+24(FP), R2
	MOVD  tails_base+48(FP), R3
	MOVD  text_base+72(FP), R4
	MOVD  text_len+80(FP), R6
	MOVBU separator+96(FP), R19
	MOVBU other+97(FP), R20
	MOVW  first+100(FP), R21
	MOVW  rowLimit+104(FP), R22
	MOVW  colLimit+108(FP), R23
	MOVD  $((0x80-10)*EACH_BYTE), R24 // a byte's sum with it has the top bit from 10 up
	LOAD_MULTIPLIERS(R8)
	LOAD_BIT_WEIGHTS(R8)
	VMOVI $'\n', V30.B16
	MOVD  R4, R5
	ADD   R4, R6
	MOVD  ZR, R14

line:
	CMP  R6, R5
	BHS  done
	CMP  R1, R14
	BGE  done
	MOVD R5, R7
	SCAN_NUMBER(R10, done)
	CMP  R19, R8
	CCMP NE, R8, R20, $ZERO_FLAG
	BNE  done
	ADD  $1, R7
	SCAN_NUMBER(R11, done)

	FMOVD R10, F0
	VMOV  R11, V0.D[1]
	CONVERT_DIGITS(0, V0)
	VADDP V0.S4, V0.S4, V0.S4
	VMOV  V0.S[0], R10
	VMOV  V0.S[1], R11
	SUBW  R21, R10
	SUBW  R21, R11
	CMPW  R22, R10
	BHS   done
	CMPW  R23, R11
	BHS   done
	CBNZ  R3, tail

	CMP   $'\r', R8
	BNE   newline
	MOVBU.W 1(R7), R8

newline:
	CMP $'\n', R8
	BNE done
	B   store

tail:
	SUB  $'0', R8
	CMP  $10, R8
	BLO  done // a ninth digit
	FIND_NEWLINES(R5, R9)
	CBZ  R9, done
	SUB  R4, R7
	MOVW R7, (R3)(R14<<2)
	COUNT_TRAILING_ZEROS(R9, R9)
	ADD  R9, R5, R7

store:
	MOVW R10, (R0)(R14<<2)
	MOVW R11, (R2)(R14<<2)
	ADD  $1, R14
	ADD  $1, R7, R5
	B    line

done:
	SUB  R4, R5
	MOVD R14, lines+112(FP)
	MOVD R5, length+120(FP)
	RET

// STORE_START stores R4 plus the position of the lowest bit of R5, and clears that bit.
#define STORE_START \
	COUNT_TRAILING_ZEROS(R5, R7); \
	ADD    R4, R7;                \
	MOVH.P R7, 2(R6);             \
	SUB    $1, R5, R7;            \
	AND    R7, R5

// It lists the position behind each newline, 64 bytes at a time. It writes eight
// positions even where there are fewer, which spares a branch.
TEXT ·lineStartsSIMD(SB), NOSPLIT, $0-56
	MOVD  starts_base+0(FP), R0
	MOVD  text_base+24(FP), R1
	MOVD  text_len+32(FP), R2
	LOAD_BIT_WEIGHTS(R3)
	VMOVI $'\n', V30.B16
	MOVD  ZR, R3 // the count
	MOVD  $1, R4 // the position behind the first of the 64 bytes

bytes:
	CMP     R2, R4
	BGT     done
	FIND_NEWLINES(R1, R5)
	ADD     R3<<1, R0, R6
	VCNT    V4.B8, V4.B8
	VUADDLV V4.B8, V4
	FMOVS   F4, R7
	ADD     R7, R3

eightStarts:
	STORE_START
	STORE_START
	STORE_START
	STORE_START
	STORE_START
	STORE_START
	STORE_START
	STORE_START
	CBNZ R5, eightStarts
	ADD  $64, R1
	ADD  $64, R4
	B    bytes

done:
	MOVD R3, count+48(FP)
	RET

#define LOAD_WORDS(address, first, second, scalar, vector) \
	FMOVD (address)(first), scalar; \
	MOVD  (address)(second), R13;   \
	VMOV  R13, vector.D[1];         \
	VEOR  V16.B16, vector.B16, vector.B16

// REJECT_NUMBERS sets bits in V8 for the numbers at the bottom of digits that are empty,
// too long or have a leading zero. A number leaves shift bits of its word unused.
#define REJECT_NUMBERS(digits, shift) \
	VAND  V18.B16, digits.B16, V9.B16; \
	VCMEQ V19.D2, V9.D2, V9.D2;        \
	VCMEQ V20.D2, shift.D2, V10.D2;    \
	BIC_16B(10, 9, 9);                 \
	VORR  V9.B16, V8.B16, V8.B16;      \
	VBIT  V20.B16, V19.B16, shift.B16; \
	VORR  shift.B16, V8.B16, V8.B16

// It parses two lines at a time. The word at a line's start holds its first number, and the
// word before its newline the second, whose length follows from that of the line.
TEXT ·pairBatchSIMD(SB), NOSPLIT, $0-136
	MOVD  rows_base+0(FP), R0
	MOVD  rows_len+8(FP), R1
	MOVD  cols_base+24(FP), R2
	MOVD  starts_base+48(FP), R3
	MOVD  text_base+72(FP), R4
	SUB   $9, R4, R5
	VMOVI $'0', V16.B16
	VMOVI $9, V17.B16
	MOVD  $0xff, R6
	VDUP  R6, V18.D2
	VMOVI $0, V19.B16
	MOVD  $56, R6 // the largest shift, and the bits that a valid one may have
	VDUP  R6, V20.D2
	MOVD  $64, R6
	VDUP  R6, V21.D2
	MOVD  separator+96(FP), R6
	EOR   $'0', R6
	VDUP  R6, V22.D2
	MOVD  other+104(FP), R6
	EOR   $'0', R6
	VDUP  R6, V23.D2
	MOVW  first+112(FP), R6
	VDUP  R6, V24.S4
	MOVW  lastRow+116(FP), R6
	VDUP  R6, V25.S4
	MOVW  lastCol+120(FP), R6
	VMOV  R6, V25.S[2]
	VMOV  R6, V25.S[3]
	VMOVI $0xff, V26.B16
	LOAD_MULTIPLIERS(R6)
	MOVD  $80, R7 // a word's bits, and those of the separator and the newline
	MOVD  ZR, R14

twoLines:
	CMP     R1, R14
	BGE     done
	MOVHU   (R3), R10
	MOVHU   2(R3), R11
	MOVHU.W 4(R3), R12
	LOAD_WORDS(R4, R10, R11, F0, V0)
	LOAD_WORDS(R5, R11, R12, F1, V1)

	// V2 counts the bits of the first number. V3 and V4 are the shifts of both numbers.
	CMHI_16B(17, 0, 2)
	VADD  V26.D2, V2.D2, V3.D2
	BIC_16B(2, 3, 2)
	VCNT  V2.B16, V2.B16
	UADDLP_16B(2, 2)
	UADDLP_8H(2, 2)
	UADDLP_4S(2, 2)
	VSUB  V2.D2, V21.D2, V3.D2
	SUB   R10, R11, R10
	SUB   R11, R12, R11
	SUB   R10<<3, R7, R10
	SUB   R11<<3, R7, R11
	FMOVD R10, F4
	VMOV  R11, V4.D[1]
	VADD  V2.D2, V4.D2, V4.D2

	// V8 collects the errors, first that of the separator.
	NEG_2D(2, 2)
	USHL_2D(2, 0, 2)
	VAND  V18.B16, V2.B16, V2.B16
	VCMEQ V22.D2, V2.D2, V8.D2
	VCMEQ V23.D2, V2.D2, V2.D2
	VORR  V2.B16, V8.B16, V8.B16
	VEOR  V26.B16, V8.B16, V8.B16

	// V5 and V6 have the digits at the top of their words.
	USHL_2D(3, 0, 5)
	NEG_2D(4, 2)
	USHL_2D(2, 1, 1)
	USHL_2D(4, 1, 6)
	CMHI_16B(17, 6, 2)
	VORR V2.B16, V8.B16, V8.B16
	REJECT_NUMBERS(V0, V3)
	REJECT_NUMBERS(V1, V4)

	CONVERT_DIGITS(5, V5)
	CONVERT_DIGITS(6, V6)
	VADDP   V6.S4, V5.S4, V5.S4
	VSUB    V24.S4, V5.S4, V5.S4
	CMHI_4S(25, 5, 2)
	VORR    V2.B16, V8.B16, V8.B16
	UMAXV_4S(8, 8)
	FMOVS   F8, R13
	CBNZ    R13, done
	FMOVD.P F5, 8(R0)
	VST1.P  V5.D[1], 8(R2)
	ADD     $2, R14
	B       twoLines

done:
	MOVD R14, lines+128(FP)
	RET
