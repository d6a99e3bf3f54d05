// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "../data.h"
#include "../debug.h"
#include "../dso.h"
#include "../map.h"
#include "../session.h"
#include "../string2.h"
#include "../vdso.h"
#include "binary.h"

#define SMALL_FILE		(4 << 20)
#define READS_PER_RELEASE	9

/* A debug file has no code, and a binary with another build ID has the wrong code. */
static bool has_code(struct dso *dso)
{
	enum dso_binary_type type = dso__binary_type(dso);
	enum dso_load_errno err = *dso__load_errno(dso);

	if (!dso__has_symbols(dso) && (err == DSO_LOAD_ERRNO__MISMATCHING_BUILDID ||
				       err == DSO_LOAD_ERRNO__CANNOT_READ_BUILDID))
		return false;

	return type == DSO_BINARY_TYPE__BUILD_ID_CACHE ||
	       type == DSO_BINARY_TYPE__SYSTEM_PATH_DSO || type == DSO_BINARY_TYPE__NOT_FOUND ||
	       dso__is_kcore(dso);
}

/* Without a recorded build ID, a binary that is newer than the recording has been rebuilt. */
static bool is_rebuilt(struct dso *dso, int fd, struct perf_session *session)
{
	struct stat binary, data;

	if (!session || !session->data || perf_data__is_pipe(session->data) || dso__kernel(dso) ||
	    dso__is_vdso(dso) || fstat(fd, &binary) || fstat(perf_data__fd(session->data), &data))
		return false;
	if (dso__has_build_id(dso) && (!dso__id(dso)->mmap2_valid ||
				       perf_header__has_feat(&session->header, HEADER_BUILD_ID)))
		return false;
	if (binary.st_mtim.tv_sec != data.st_mtim.tv_sec)
		return binary.st_mtim.tv_sec > data.st_mtim.tv_sec;
	return binary.st_mtim.tv_nsec > data.st_mtim.tv_nsec;
}

static enum simd_lack open_image(struct simd_binary *binary, struct perf_session *session)
{
	struct dso *dso = binary->dso;
	const char *name = dso__long_name(dso);
	bool is_usable;
	int fd;

	if (is_perf_pid_map_name(name) || is_anon_memory(name))
		return LACKS_JITDUMP;
	if (dso__is_kcore(dso))
		return LACKS_NOTHING;
	if (!has_code(dso) || !dso__data_get_fd(dso, binary->machine, &fd))
		return dso__kernel(dso) ? LACKS_KERNEL : LACKS_FILE;

	is_usable = !is_rebuilt(dso, fd, session) && x86_image__open(&binary->image, fd);
	dso__data_put_fd(dso);
	return is_usable ? LACKS_NOTHING : LACKS_FILE;
}

/* perf record names a file of generated code after its runtime, as in julia-jit-1f0c93aa.so. */
static enum x86_runtime runtime_of(const char *name)
{
	char pattern[32];

	for (int runtime = X86_NUMBA; runtime < X86_NR_RUNTIMES; runtime++) {
		scnprintf(pattern, sizeof(pattern), "%s-jit-*.so", x86_runtime__name(runtime));
		if (strglobmatch(name, pattern))
			return runtime;
	}
	return X86_NO_RUNTIME;
}

void simd_binary__open(struct simd_binary *binary, struct dso *dso, struct machine *machine,
		       struct perf_session *session)
{
	*binary = (struct simd_binary) { .dso = dso, .machine = machine };
	binary->lack = open_image(binary, session);
	binary->image.runtime = runtime_of(dso__short_name(dso));
	pr_debug("perf simd: %s the code of %s\n", binary->lack ? "cannot read" : "reading",
		 dso__long_name(dso));
}

void simd_binary__close(struct simd_binary *binary)
{
	simd_source__exit(&binary->source);
	x86_image__close(&binary->image);
}

u8 *simd_binary__read(struct simd_binary *binary, u64 offset, size_t size)
{
	u8 *bytes = malloc(size);
	ssize_t got = 0;
	int fd;

	if (bytes && dso__data_get_fd(binary->dso, binary->machine, &fd)) {
		got = pread(fd, bytes, size, offset);
		dso__data_put_fd(binary->dso);
	}
	if (got != (ssize_t)size)
		zfree(&bytes);
	return bytes;
}

void simd_binary__has_read(struct simd_binary *binary)
{
	if (binary->image.size > SMALL_FILE && ++binary->reads % READS_PER_RELEASE == 0)
		x86_image__release_pages(&binary->image);
}

/*
 * Is @dso from perf inject --jit? Its lines are then not used: V8 and LLVM give them wrong
 * addresses, and perf inject keeps those.
 */
static bool is_injected(const struct dso *dso)
{
	return strglobmatch(dso__short_name(dso), "jitted-*.so");
}

struct simd_source *simd_binary__source(struct simd_binary *binary)
{
	/* perf has looked for a debug file already, when it loaded the symbols. */
	if (!binary->has_source && binary->image.elf && !is_injected(binary->dso)) {
		binary->source.dwarf = x86_image__find_dwarf(&binary->image,
							     dso__long_name(binary->dso),
							     dso__symsrc_filename(binary->dso));
	}
	binary->has_source = true;
	return &binary->source;
}
