// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../../string2.h"
#include "../source.h"
#include "names.h"

#define MAX_NAME	1024
/* V8 puts one of these before a name, to tell which of its compilers has made the code. */
#define V8_TIERS	"~^+*'"
/* As in "LLoops;vec([D[D)V" */
#define JAVA_SYMBOL	"L*;*(*)*"

static const char *intern_part(const char *text, size_t length)
{
	char part[MAX_NAME];

	scnprintf(part, sizeof(part), "%.*s", (int)length, text);
	return simd_text__intern(part);
}

/*
 * numba mangles as C++ does, with a long hash behind the name: _ZN8__main__3vecB2v1B38c8tJ...
 * Join the parts before that hash with dots. Return NULL for any other symbol.
 */
static const char *numba_name(const char *symbol)
{
	const char *at = symbol + strlen("_ZN");
	char name[MAX_NAME] = "";
	size_t length = 0;

	if (!strstarts(symbol, "_ZN"))
		return NULL;

	while (isdigit(*at)) {
		char *part;
		size_t size = strtoul(at, &part, 10);

		if (size > strlen(part))
			return NULL;
		if (length || !strstarts(at, "8__main__"))
			length += scnprintf(name + length, sizeof(name) - length, "%s%.*s",
					    length ? "." : "", (int)size, part);
		at = part + size;
	}
	return length && strstarts(at, "B") ? simd_text__intern(name) : NULL;
}

/* What follows the kind of a function of V8's, or NULL. node 18 has other kinds than "JS". */
static const char *behind_v8_kind(const char *symbol)
{
	static const char * const kinds[] = {
		"JS:*", "LazyCompile:*", "Function:*", "Script:*", "Eval:*", NULL
	};

	return strglobmatch_any(symbol, kinds) ? strchr(symbol, ':') + 1 : NULL;
}

/* V8 writes "JS:*scal /home/loops.js:2:14". A getter's name and a path may have blanks. */
size_t jit_symbol__script(const char *symbol, const char **path)
{
	const char *blank, *end;

	if (!behind_v8_kind(symbol) || !strglobmatch(symbol, "* *:[0-9]*"))
		return 0;

	blank = strstr(symbol, " /") ?: strrchr(symbol, ' ');
	end = strrchr(symbol, ':');
	/* node 18 gives the line, but not the column. */
	if (strglobmatch(blank, "*:[0-9]*:[0-9]*"))
		end = memrchr(symbol, ':', end - symbol);
	*path = blank + 1;
	return end > *path ? end - *path : 0;
}

static const char *v8_name(const char *symbol)
{
	const char *name = behind_v8_kind(symbol), *path;

	name += strspn(name, V8_TIERS);
	if (jit_symbol__script(symbol, &path))
		return intern_part(name, path - 1 - name);

	/* WebAssembly has no script, but its function's index and its compiler: "vec-0-turbofan" */
	if (strglobmatch(name, "*-[0-9]*-*")) {
		const char *end = strrchr(name, '-');

		end = memrchr(name, '-', end - name);
		return intern_part(name, end - name);
	}
	return simd_text__intern(name);
}

const char *jit_name__of(const char *symbol, const char *in_dwarf)
{
	const char *name = numba_name(symbol);

	if (name)
		return name;
	if (in_dwarf)
		return in_dwarf;
	if (strglobmatch(symbol, JAVA_SYMBOL)) {
		name = simd_symbol__demangle(symbol);
		return intern_part(name, strcspn(name, "("));
	}
	if (!behind_v8_kind(symbol))
		return simd_symbol__demangle(symbol);

	name = v8_name(symbol);
	return *name ? name : simd_text__intern("(anonymous)");
}

/* Julia ends the name of an inlined function with a semicolon. */
const char *jit_name__of_inlined(const char *in_dwarf)
{
	return in_dwarf ? intern_part(in_dwarf, strcspn(in_dwarf, ";")) : NULL;
}

bool jit_symbol__is_of_program(const char *symbol, bool is_in_object)
{
	static const char * const wrappers[] = { "_ZN7cpython*", "cfunc.*", "jfptr_*", NULL };

	if (is_in_object)
		return !strglobmatch_any(symbol, wrappers);
	return behind_v8_kind(symbol) || strglobmatch(symbol, JAVA_SYMBOL);
}
