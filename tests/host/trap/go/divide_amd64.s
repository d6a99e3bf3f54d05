// SPDX-License-Identifier: GPL-2.0
TEXT ·vector(SB), $0-16
	MOVQ	a+0(FP), AX
	MOVQ	b+8(FP), BX
	MOVUPD	(AX), X0
	MOVUPD	(BX), X1
	DIVPD	X1, X0 // vector
	MOVUPD	X0, (AX)
	RET
