#include "textflag.h"

// func identity() uintptr
TEXT ·identity(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET
