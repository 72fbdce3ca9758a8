//go:build !purego

#include "textflag.h"

// func Prefetch(regions ...Region)
TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVQ regions_base+0(FP), SI
	MOVQ regions_len+8(FP), CX

region:
	DECQ CX
	JL   done
	MOVQ (SI), AX
	MOVQ 8(SI), BX
	ADDQ $16, SI
	ANDQ $-64, AX

line:
	CMPQ       AX, BX
	JAE        region
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	JMP        line

done:
	RET

// func PrefetchForWrite(line unsafe.Pointer)
TEXT ·PrefetchForWrite(SB), NOSPLIT, $0-8
	MOVQ line+0(FP), AX
	BYTE $0x0F; BYTE $0x0D; BYTE $0x08 // PREFETCHW (AX), which the assembler lacks
	RET
