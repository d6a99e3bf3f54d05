// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "../../debug.h"
#include "../../string2.h"
#include "../../x86/libm.h"
#include "../../x86/search.h"
#include "../../x86/symbols.h"
#include "file.h"

/* The times of a file advance in ticks of the kernel's clock, which are at most this long. */
#define TICK_NS	(10 * NSEC_PER_MSEC)

struct scan {
	struct x86_search search;
	struct trap_file *file;
	size_t room;
	bool is_loader, is_libgcc;
};

bool trap_symbol__is(const char *symbol, const char *name)
{
	if (strstarts(symbol, "__GI_"))
		symbol += strlen("__GI_");
	symbol += strspn(symbol, "_");
	return strstarts(symbol, name) && strchr("@", symbol[strlen(name)]);
}

static bool is_any_of(const char *symbol, const char * const *names)
{
	while (*names && !trap_symbol__is(symbol, *names))
		names++;
	return *names;
}

static void add_watch(struct scan *scan, u64 address, u64 function, enum trap_watch_kind kind)
{
	struct trap_file *file = scan->file;

	if (file->nr_watches == scan->room) {
		size_t room = 2 * scan->room + 16;
		struct trap_watch *watches = reallocarray(file->watches, room, sizeof(*watches));

		if (!watches) {
			file->has_unread_code = true;
			return;
		}
		file->watches = watches;
		scan->room = room;
	}
	file->watches[file->nr_watches++] = (struct trap_watch) { address, function, kind };
}

/*
 * The C standard has the math functions raise what they should, and return with the
 * masks as they found them. They read MXCSR in each call, so breakpoints would be costly.
 */
static bool is_math_function(const struct scan *scan, const char *name)
{
	if (scan->file->is_libm || scan->is_libgcc || x86_libm__is_vector_function(name))
		return true;
	/* A static program may have a "gamma" or "round" of its own. */
	return strstarts(name, "__") &&
	       (x86_libm__is_function(name) || strglobmatch(name, "__*tf[23]"));
}

static void on_found(struct x86_search *search, const struct x86_insn *insn,
		     const struct x86_function *bounds)
{
	static const char *const of_whole_register[] = { "fegetenv",	"fesetenv",  "feholdexcept",
							 "feupdateenv", "fegetmode", "fesetmode",
							 NULL };
	static const char * const of_masks[] = { "feenableexcept", "fedisableexcept", NULL };
	static const char * const of_flags[] = {
		"feclearexcept", "fesetexcept", "fesetexceptflag", "feraiseexcept", NULL
	};
	static const char * const of_no_interest[] = {
		"fetestexcept", "fegetexceptflag", "fegetround", "fesetround", NULL
	};
	struct scan *scan = container_of(search, struct scan, search);
	struct x86_function function = *bounds;
	enum trap_watch_kind kind;

	/* The loader saves and restores all state around the lookup of a symbol. */
	if (scan->is_loader)
		return;

	x86_image__function(&scan->file->image, insn->address, &function);
	if (is_any_of(function.name, of_whole_register))
		kind = WATCH_MXCSR;
	else if (is_any_of(function.name, of_masks))
		kind = WATCH_MASKS;
	else if (is_any_of(function.name, of_flags))
		kind = WATCH_FLAGS;
	else if (!is_any_of(function.name, of_no_interest) &&
		 !is_math_function(scan, function.name))
		kind = insn->vector.arithmetic ? WATCH_SILENT : WATCH_MXCSR;
	else
		return;
	add_watch(scan, insn->address, bounds->start, kind);
}

/* Of libm, only the functions of <fenv.h> get a watch, and to decode the others would be slow. */
static bool is_math_of_libm(struct x86_search *search, u64 address)
{
	struct trap_file *file = container_of(search, struct scan, search)->file;
	struct x86_function function;

	return file->is_libm && x86_image__function(&file->image, address, &function) &&
	       !strstr(function.name, "fe");
}

static void on_doubt(struct x86_search *search, const struct x86_insn *insn)
{
	struct scan *scan = container_of(search, struct scan, search);

	pr_debug("perf simd trap: %s may use MXCSR at %#" PRIx64 "\n", scan->file->name,
		 insn->address);
	scan->file->has_unread_code = true;
}

static void watch_feraiseexcept(struct scan *scan)
{
	struct x86_image *image = &scan->file->image;
	struct x86_insn insn;

	x86_image__for_each_symbol(image, symbol) {
		if (!x86_symbol__is_code(symbol) || !trap_symbol__is(symbol->name, "feraiseexcept"))
			continue;

		/* The instruction will run elsewhere, and must be longer than its breakpoint. */
		if (x86_image__decode(image, symbol->address, &insn) && insn.length > 1 &&
		    insn.flow == X86_FLOW_NEXT && !x86_insn__relative_address(&insn) &&
		    insn.op != X86_OP_STORE_MXCSR)
			add_watch(scan, symbol->address, symbol->address, WATCH_RAISE);
		return;
	}
}

static int by_address(const void *a, const void *b)
{
	const struct trap_watch *left = a, *right = b;

	return (left->address > right->address) - (left->address < right->address);
}

static void find_watches(struct trap_file *file)
{
	const char *soname = x86_image__soname(&file->image);
	struct scan scan = {
		.search	   = { on_found, on_doubt, is_math_of_libm },
		.file	   = file,
		.is_loader = strstarts(soname, "ld-linux"),
		.is_libgcc = strstarts(soname, "libgcc_s."),
	};

	file->is_libm = x86_libm__is_file(soname);
	x86_image__search_mxcsr(&file->image, &scan.search);
	/* A file with feraiseexcept() uses MXCSR, so the search above has loaded its symbols. */
	if (file->image.symbols.is_filled)
		watch_feraiseexcept(&scan);
	if (file->nr_watches)
		qsort(file->watches, file->nr_watches, sizeof(*file->watches), by_address);
	x86_image__release_pages(&file->image);
}

static u64 nanoseconds(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* A test run rebuilds its programs in place, so the inode alone does not identify a file. */
static bool is_unchanged(const struct trap_file *file, const struct stat *now)
{
	return !file->is_fresh && file->identity.st_size == now->st_size &&
	       nanoseconds(file->identity.st_ctim) == nanoseconds(now->st_ctim) &&
	       nanoseconds(file->identity.st_mtim) == nanoseconds(now->st_mtim);
}

static struct trap_file *load(const char *link, const char *path, const struct stat *identity)
{
	struct trap_file *file = zalloc(sizeof(*file));
	int fd = open(link, O_RDONLY | O_CLOEXEC);
	bool is_open = file && fd >= 0 && x86_image__open(&file->image, fd);
	struct timespec now;

	if (fd >= 0)
		close(fd);
	if (!is_open) {
		free(file);
		return NULL;
	}

	clock_gettime(CLOCK_REALTIME, &now);
	file->is_fresh = nanoseconds(now) - nanoseconds(identity->st_ctim) < TICK_NS;
	file->identity = *identity;
	file->path = simd_text__intern(path);
	file->name = simd_text__intern(strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
	find_watches(file);
	return file;
}

struct trap_file *trap_file__get(const char *link, const char *path)
{
	/* The latest file for each inode and path. Earlier ones stay, as processes may use them. */
	static struct simd_table files;
	struct trap_file **latest;
	struct stat identity;
	u64 key;

	if (stat(link, &identity) || !S_ISREG(identity.st_mode))
		return NULL;

	key = simd_hash__add(simd_hash__add(0, identity.st_dev), identity.st_ino);
	key = simd_hash__add(key, str_hash(path));
	latest = simd_table__get(&files, key, sizeof(*latest));
	if (!latest)
		return NULL;

	if (!*latest || !is_unchanged(*latest, &identity))
		*latest = load(link, path, &identity);
	return *latest;
}

const struct trap_watch *trap_file__watch_at(const struct trap_file *file, u64 address)
{
	struct trap_watch key = { .address = address };

	if (!file->nr_watches)
		return NULL;
	return bsearch(&key, file->watches, file->nr_watches, sizeof(key), by_address);
}
