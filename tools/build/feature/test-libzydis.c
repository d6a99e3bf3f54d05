// SPDX-License-Identifier: GPL-2.0
#include <Zydis/Zydis.h>

int main(void)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction insn;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return ZydisDecoderDecodeFull(&decoder, "", 1, &insn, operands);
}
