// SPDX-License-Identifier: GPL-2.0
/* Two inline functions with three places each. One place is a HLT, which cannot be probed. */
#define INLINE static inline __attribute__((always_inline))
#define NOP 0x90
#define HLT 0xf4

INLINE void bad_last(int opcode) { asm volatile(".byte %c0" : : "i"(opcode)); }
INLINE void bad_first(int opcode) { asm volatile(".byte %c0" : : "i"(opcode)); }

void never_called(void)
{
	bad_last(NOP);
	bad_last(NOP);
	bad_last(HLT);
	bad_first(HLT);
	bad_first(NOP);
	bad_first(NOP);
}

int main(void)
{
	return 0;
}
