// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../string2.h"
#include "libm.h"

bool x86_libm__is_file(const char *name)
{
	static const char * const files[] = {
		"libm.so*", "libm-*", "libmvec*", "libimf.so*", "libsvml.so*", NULL
	};

	return strglobmatch_any(name, files);
}

bool x86_libm__is_vector_function(const char *symbol)
{
	return strstarts(symbol, "_ZGV") || strstarts(symbol, "__svml_");
}

/* The names for double. Those for float and long double end with a further f or l. */
static const char standard_names[] =
	" acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1"
	" fdim floor fma fmax fmin fmod frexp gamma hypot ilogb j0 j1 jn ldexp lgamma llrint llround"
	" log log10 log1p log2 logb lrint lround modf nearbyint nextafter nextdown nexttoward nextup"
	" pow remainder remquo rint round roundeven scalb scalbln scalbn sin sincos sinh sqrt tan"
	" tanh tgamma trunc y0 y1 yn"
	" cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp clog clog10 cpow csin"
	" csinh csqrt ctan ctanh"
	" feclearexcept fedisableexcept feenableexcept fegetenv fegetexcept fegetexceptflag"
	" fegetmode fegetround feholdexcept feraiseexcept fesetenv fesetexcept fesetexceptflag"
	" fesetmode fesetround fetestexcept feupdateenv ";

static bool is_standard_name(const char *name, int length)
{
	char word[32];

	scnprintf(word, sizeof(word), " %.*s ", length, name);
	return length && length < (int)sizeof(word) - 2 && strstr(standard_names, word);
}

bool x86_libm__is_function(const char *symbol)
{
	static const char * const helpers[] = {
		"__math_*", "__ieee754_*", "__kernel_*", "__mul?c3", "__div?c3", "with_errno*",
		"xflow*", NULL
	};
	const char *stem = symbol + strspn(symbol, "_");
	/* In glibc, __log_fma is a variant of log. But log_message is no part of it. */
	int length = strcspn(stem, stem == symbol ? ".@" : "_.@");

	if (strglobmatch_any(symbol, helpers) || x86_libm__is_vector_function(symbol) ||
	    is_standard_name(stem, length))
		return true;
	return length && strchr("fl", stem[length - 1]) && is_standard_name(stem, length - 1);
}

unsigned int x86_libm__bits(const char *symbol)
{
	const char *stem = symbol + strspn(symbol, "_");
	int length = strcspn(stem, "_.@");

	/* The f of erf and the l of ceil are no endings. */
	if (!length || is_standard_name(stem, length))
		return 64;
	if (stem[length - 1] == 'f')
		return 32;
	return stem[length - 1] == 'l' ? 80 : 64;
}
