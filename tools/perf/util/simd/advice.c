// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>

#include "../string2.h"
#include "advice.h"

/* Each advice has a text for any language, and may have better ones for some. */
enum language { ANY, C, FORTRAN, RUST, NUMBA, JULIA, JAVA, JAVASCRIPT, NR_LANGUAGES };

static enum language language_of_runtime(const struct simd_finding *finding)
{
	static const enum language languages[] = {
		[X86_NUMBA] = NUMBA, [X86_JULIA] = JULIA, [X86_HOTSPOT] = JAVA,
		[X86_V8] = JAVASCRIPT,
	};
	const struct simd_function *function = finding->entry->row->function;
	enum language language = function ? languages[function->binary->image.runtime] : ANY;

	/* V8's code without lines is WebAssembly. */
	return language == JAVASCRIPT && !finding->line.file ? ANY : language;
}

static enum language language_of(const struct simd_finding *finding)
{
	static const struct {
		const char *ending;
		enum language language;
	} endings[] = {
		{ ".c", C }, { ".h", C }, { ".cc", C }, { ".cpp", C }, { ".cxx", C }, { ".hpp", C },
		{ ".f", FORTRAN }, { ".f90", FORTRAN }, { ".f95", FORTRAN }, { ".f03", FORTRAN },
		{ ".f08", FORTRAN }, { ".rs", RUST }, { ".jl", JULIA },
	};
	const char *ending = finding->line.file ? strrchr(finding->line.file, '.') : NULL;

	for (size_t i = 0; ending && i < ARRAY_SIZE(endings); i++) {
		if (!strcasecmp(ending, endings[i].ending))
			return endings[i].language;
	}
	return language_of_runtime(finding);
}

static const char * const for_causes[NR_CAUSES][NR_LANGUAGES] = {
	[CAUSE_UNKNOWN] = {
		[ANY] = "Check that it is compiled with the vectoriser on, and ask the compiler for its reason.",
		[C] = "Build with -O3 and a -march. The compiler tells why with -fopt-info-vec-missed (GCC) or -Rpass-analysis=loop-vectorize (Clang).",
		[FORTRAN] = "Build with -O3 and a -march. gfortran tells why with -fopt-info-vec-missed.",
		[RUST] = "Build with opt-level=3 and a target-cpu. rustc tells why with -C remark=loop-vectorize.",
		[NUMBA] = "Use contiguous arrays, and error_model='numpy' if the loop divides.",
		[JULIA] = "Put @inbounds @simd before the loop, and check with @code_warntype that its types are known.",
		[JAVA] = "The JVM vectorises only a plain loop over arrays with an int counter. Simplify it, or use the Vector API.",
		[JAVASCRIPT] = "V8 does not vectorise JavaScript. Move the loop to WebAssembly with SIMD, or to a native module.",
	},
	[CAUSE_ORDERED_SUM] = {
		[ANY] = "If the order does not matter, keep several partial sums and add them at the end.",
		[C] = "If the order does not matter, say so: #pragma omp simd reduction(+:sum), with -fopenmp-simd.",
		[FORTRAN] = "If the order does not matter, say so: !$omp simd reduction(+:sum), with -fopenmp-simd.",
		[NUMBA] = "If the order does not matter, say so: @njit(fastmath={'reassoc'}).",
		[JULIA] = "If the order does not matter, say so: put @simd before the loop.",
	},
	[CAUSE_RECURRENCE] = {
		[ANY] = "Work on several independent sequences at once, or find a form that needs no earlier result.",
	},
	[CAUSE_CALL] = {
		[ANY] = "Let the compiler inline the function, or call one that takes a whole array.",
	},
	[CAUSE_OVERLAP] = {
		[ANY] = "Write the results to an array that the loop does not read.",
	},
	[CAUSE_REMAINDER] = {
		[ANY] = "Pad the arrays to a multiple of the vector's length, or make the runs longer.",
	},
	[CAUSE_STRIDE] = {
		[ANY] = "Swap this loop with the one around it, or transpose the array.",
	},
	[CAUSE_INDIRECT] = {
		[ANY] = "Store the data in the order of its use, so that the loop needs no index.",
	},
	[CAUSE_BRANCH] = {
		[ANY] = "Compute both sides and select one. Replace an early exit by a flag that is read after the loop.",
		[JULIA] = "Put @inbounds before the loop if it checks its indices. Use ifelse() for a choice.",
	},
	[CAUSE_X87] = {
		[ANY] = "Use 64-bit floats, if they are precise enough.",
		[C] = "Use double for long double, if it is precise enough. In 32-bit code, add -msse2 -mfpmath=sse.",
	},
};

static const char * const for_libm[NR_LANGUAGES] = {
	[ANY] = "Call a library whose functions take a vector or a whole array.",
	[C] = "With -ffast-math, GCC calls the vector functions of libmvec. Clang needs -fveclib=libmvec too.",
	[FORTRAN] = "With -ffast-math, gfortran calls the vector functions of libmvec.",
};

static const char * const for_kinds[NR_KINDS][NR_LANGUAGES] = {
	[KIND_SHORT] = {
		[ANY] = "Join several runs into one, or vectorise the loop around it.",
	},
	[KIND_STRIDE] = {
		[ANY] = "Swap this loop with the one around it, or transpose the array.",
	},
	[KIND_MISALIGNED] = {
		[ANY] = "Start the arrays, and each of their rows, at a multiple of 64 bytes.",
		[C] = "Start the arrays, and each of their rows, at a multiple of 64 bytes, as with aligned_alloc().",
	},
	[KIND_CHAIN] = {
		[ANY] = "Keep four or more sums, and add them at the end.",
	},
	[KIND_DIVIDE] = {
		[ANY] = "Share one division or root among several results, or use 32-bit floats.",
	},
	[KIND_GATHER] = {
		[ANY] = "Store the data in the order of its use, so that plain loads can get it.",
	},
};

const char *simd_finding__advice(const struct simd_finding *finding)
{
	const struct simd_part *part = finding->part;
	const char * const *texts = for_kinds[finding->kind];
	enum language language = language_of(finding);

	if (finding->kind == KIND_DIVIDE && part->facts.has_fixed_divisor)
		return "Compute its reciprocal before the loop, and multiply by that.";

	if (finding->kind == KIND_SCALAR || finding->kind == KIND_SCALAR_INT) {
		const char *callee = part ? part->facts.libm_callee : NULL;

		texts = for_causes[part ? part->cause : CAUSE_UNKNOWN];
		if (callee && part->cause == CAUSE_CALL)
			texts = for_libm;
		/* The compiler has an instruction for a root, and calls libm only to set errno. */
		if (texts == for_libm && language == C && strglobmatch(callee, "sqrt*"))
			return "Build with -fno-math-errno.";
	}
	return texts[language] ?: texts[ANY];
}
