/* SPDX-License-Identifier: GPL-2.0 */
/* Why a probe cannot fetch a value. Each text completes "Cannot fetch x: ". */
#ifndef __PERF_PROBE_X86_REASON_H
#define __PERF_PROBE_X86_REASON_H

#define PROBE_REASONS										\
	R(GONE,		"it has been optimized out here; try a line that uses it")		\
	R(COMPUTED,	"it is not stored here, but computed from other values; try a line "	\
			"that uses it")								\
	R(NOT_STORED,	"the function has yet to store it; probe a line of its body")		\
	R(ASSIGNED,	"the function changes it at once, and DWARF has only the new value; "	\
			"name the register, as in %di or %xmm0:f64")				\
	R(CONSTANT,	"DWARF has a constant, which may be the argument or what the function "	\
			"assigns at once; probe a line of its body, or the caller")		\
	R(AMBIGUOUS,	"DWARF does not tell if the stack has it or its address; probe the "	\
			"caller")								\
	R(SPLIT,	"it is in several pieces; name an element or a member")			\
	R(THREAD_LOCAL,	"it is thread-local, and a probe cannot read the thread pointer; "	\
			"probe a line where a register holds it")				\
	R(X87_REGISTER,	"it is in an x87 register, and those are not read")			\
	R(LONG_DOUBLE,	"it is a long double, and x87 is not read")				\
	R(FLOAT_SIZE,	"there is no type for a float of its size")				\
	R(NO_TYPE,	"probes have no type for it; give it one, as in :x64")			\
	R(SIGNED_BITS,	"probes have no type for a signed bitfield")				\
	R(VARIANTS,	"its layout depends on its variant; probe a line that has unpacked it")	\
	R(DYNAMIC,	"its size is known only at run time; name an element")			\
	R(STRIDE,	"its place takes a stride or a bound that is known only at run time, "	\
			"and a probe cannot compute; probe a line where a variable holds it")	\
	R(VIRTUAL_BASE,	"it is in a virtual base class, whose place is known only at run "	\
			"time; probe a method of that class")					\
	R(ELSEWHERE,	"another file defines it, and this one does not use it")		\
	R(DAMAGED,	"its type contains itself or nests too deeply; is the DWARF damaged?")	\
	R(VOID,		"the function returns nothing")						\
	R(OWN_ABI,	"the compiler may have chosen its own way to pass it; probe a line "	\
			"of the body, or name a register, as in %ax or %xmm0:f64")		\
	R(UNUSED,	"no caller was seen to use it, so the compiler may have dropped it; "	\
			"probe the caller, or name a register, as in %ax or %xmm0:f64")		\
	R(TYPE_ABI,	"DWARF does not tell how its type is returned; name the register, "	\
			"as in %ymm0:f32[8]")

enum probe_reason {
	REASON_NONE,
#define R(name, text) REASON_##name,
	PROBE_REASONS
#undef R
};

#endif /* __PERF_PROBE_X86_REASON_H */
