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
