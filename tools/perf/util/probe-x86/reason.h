/* SPDX-License-Identifier: GPL-2.0 */
/* Why a probe cannot fetch a value. Each text completes "Cannot fetch x: ". */
#ifndef __PERF_PROBE_X86_REASON_H
#define __PERF_PROBE_X86_REASON_H

#define PROBE_REASONS										\
	R(GONE,		"it has been optimized out here")					\
	R(COMPUTED,	"it is not stored here, but computed from other values")		\
	R(NOT_STORED,	"the function has yet to store it; probe a line of its body")		\
	R(SPLIT,	"it is in several pieces")						\
	R(THREAD_LOCAL,	"it is thread-local, and a probe cannot read the thread pointer")	\
	R(X87_REGISTER,	"it is in an x87 register, and those are not read")			\
	R(LONG_DOUBLE,	"it is a long double, and x87 is not read")				\
	R(FLOAT_SIZE,	"there is no type for a float of its size")				\
	R(NO_TYPE,	"probes have no type for it")						\
	R(SIGNED_BITS,	"probes have no type for a signed bitfield")				\
	R(VARIANTS,	"its layout depends on its variant")					\
	R(DYNAMIC,	"its size or layout is known only at run time")				\
	R(DAMAGED,	"its type contains itself or nests too deeply; is the DWARF damaged?")	\
	R(VOID,		"the function returns nothing")						\
	R(OWN_ABI,	"the compiler may have chosen its own way to pass it; probe a line "	\
			"of the body, or name a register, as in %ax or %xmm0:f64")		\
	R(TYPE_ABI,	"DWARF does not tell how its type is returned; name the register, "	\
			"as in %ymm0:f32[8]")

enum probe_reason {
	REASON_NONE,
#define R(name, text) REASON_##name,
	PROBE_REASONS
#undef R
};

#endif /* __PERF_PROBE_X86_REASON_H */
