#include "textflag.h"

// func identity() uintptr
TEXT ·identity(SB), NOSPLIT, $0-8
	MOVD g, R0
	MOVD R0, ret+0(FP)
	RET
