/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a test asks an emulated PMU for awkward behaviour. CPUID with
 * MODEL_LEAF + knob in EAX sets the knob to ECX, and returns its old value in
 * EAX and MODEL_SIGNATURE in EBX. Hardware gives no such signature.
 */
#ifndef MODEL_KNOBS_H
#define MODEL_KNOBS_H

#define MODEL_LEAF	0x4f000000U
#define MODEL_SIGNATURE	0x67657278U
/* Fills whatever hardware would leave unwritten or undefined in a record. */
#define MODEL_POISON	0xdeadbeefdeadbeefULL
/* The entries of an architectural record's LBR group. The PMU has more. */
#define MODEL_BRANCHES	2

enum model_knob {
	MODEL_OVERFLOW_IN,	/* the running counters overflow after so many instructions */
	MODEL_STEP,		/* they overflow after each one, and the timer stands still */
	MODEL_SKID,		/* instructions from an overflow to its interrupt */
	MODEL_FRAGMENTS,	/* architectural PEBS records come in pieces */
	MODEL_SECOND_NMI,	/* PEBS counters that overflow together raise two NMIs */
	MODEL_DAMAGE,		/* one PEBS record gets this model_damage ... */
	MODEL_DAMAGE_AFTER,	/* ... after so many good ones */
	MODEL_LAST_GROUPS,	/* read: bits 32-63 of the last architectural record's groups */
	NR_MODEL_KNOBS
};

enum model_damage {
	MODEL_SIZE_ZERO = 1,
	MODEL_SIZE_PAST_END,
	MODEL_SIZE_TOO_SMALL,
	MODEL_MISSING_GROUP,
	MODEL_NO_LAST_FRAGMENT,
};

#endif /* MODEL_KNOBS_H */
