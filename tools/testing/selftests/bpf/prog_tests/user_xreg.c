// SPDX-License-Identifier: GPL-2.0
/* bpf_read_user_xreg(): each register and size, from each type of program. */
#include <test_progs.h>

#ifdef __x86_64__
#include <cpuid.h>
#include <sched.h>
#include <sys/mman.h>
#include <linux/compiler.h>
#include <linux/userfaultfd.h>

#include "../sdt.h"
#include "user_xreg.skel.h"

#define PAGE		4096
#define UNTOUCHED	0xee

/* XSAVE components */
enum { SSE = 1, YMM, OPMASK = 5, ZMM_HIGH, ZMM16, APX = 19 };

struct image {
	__u8 x87[24];
	__u32 mxcsr, mxcsr_mask;
	__u8 registers[480];
	__u64 header[8];
	__u8 components[PAGE - 576];
} __attribute__((__aligned__(64)));

static struct image own, partners;
static struct user_xreg *skel;
static __u32 enabled;
static bool ending;

/* The probes are all on one instruction, so that one sleeper can go before each of them. */
static __attribute__((__naked__, __used__)) noinline void user_xreg_target(void)
{
	asm(STAP_PROBE_ASM(user_xreg, target, 8@$0) "ret");
}

static void fill(struct image *image, __u32 mxcsr)
{
	for (int i = 0; i < sizeof(*image); i++)
		((__u8 *)image)[i] = random();
	memset(image->header, 0, sizeof(image->header));
	image->header[0] = enabled;
	image->mxcsr = mxcsr;
}

/* Append element @nr of a component to @value, if the component exists. */
static int append(__u8 *value, int component, int nr, int size)
{
	unsigned int a, offset = 160, c, d;

	if (!(enabled >> component & 1))
		return 0;
	if (component != SSE)
		__cpuid_count(0xd, component, a, offset, c, d);
	memcpy(value, (__u8 *)&own + offset + nr * size, size);
	return size;
}

/* Get the value of a register, and return its size. */
static int expected(__u8 *value, int regno)
{
	switch (regno) {
	case 17 ... 32:
		return append(value, SSE, regno - 17, 16) +
		       append(value + 16, YMM, regno - 17, 16) +
		       append(value + 32, ZMM_HIGH, regno - 17, 32);
	case 64:
		memcpy(value, &own.mxcsr, 4);
		return 4;
	case 67 ... 82:
		return append(value, ZMM16, regno - 67, 64);
	case 118 ... 125:
		return append(value, OPMASK, regno - 118, 8);
	case 130 ... 145:
		return append(value, APX, regno - 130, 8);
	default:
		return 0;
	}
}

static void check_reads(void)
{
	int right = 0;

	for (int regno = 0; regno < ARRAY_SIZE(skel->bss->reads); regno++) {
		__u8 value[64], want[sizeof(skel->bss->reads[0][0].bytes)];
		int width = expected(value, regno);

		for (int size = 0; size < ARRAY_SIZE(skel->bss->reads[0]); size++) {
			typeof(skel->bss->reads[0][0]) *got = &skel->bss->reads[regno][size];
			int err = size && size <= width ? 0 : -EINVAL;

			memset(want, UNTOUCHED, sizeof(want));
			memset(want, 0, size);
			memcpy(want, value, err ? 0 : size);
			if (got->err != err || memcmp(got->bytes, want, sizeof(want))) {
				PRINT_FAIL("%d bytes of register %d are wrong, with result %d\n",
					   size, regno, got->err);
				return;
			}
			right += !err;
		}
	}
	ASSERT_GE(right, 16 * 16, "reads that succeed");
}

/* Each fault on the missing page lets this thread load its own values into the CPU. */
static void *partner(void *uffd)
{
	struct uffdio_zeropage zero = { .range = { (long)skel->bss->missing_page, PAGE } };
	struct uffd_msg message;
	bool last = false;

	while (!last && read((long)uffd, &message, sizeof(message)) > 0) {
		last = READ_ONCE(ending);
		asm volatile("xrstor64 %0" : : "m" (partners), "a" (enabled), "d" (0));
		skel->bss->partner_ran = true;
		ioctl((long)uffd, UFFDIO_ZEROPAGE, &zero);
	}
	return NULL;
}

/* Pass each probe and a system call that writes to @page, with our values in the registers. */
static noinline __attribute__((__target__("general-regs-only"))) bool fire(int tid, void *page)
{
	static struct image saved;
	long nr = __NR_uname;

	asm volatile("xsave64 %0; xrstor64 %1" : "+m" (saved) : "m" (own), "a" (enabled), "d" (0));
	skel->bss->partner_ran = false;
	__atomic_store_n(&skel->bss->armed_tid, tid, __ATOMIC_SEQ_CST);
	user_xreg_target();
	asm volatile("syscall" : "+a" (nr) : "D" (page) : "rcx", "r11", "memory");
	tid = __atomic_exchange_n(&skel->bss->armed_tid, 0, __ATOMIC_SEQ_CST);
	asm volatile("xrstor64 %0" : : "m" (saved), "a" (enabled), "d" (0) : "memory");
	return !tid;
}

static struct bpf_link *attach_to_nmi(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = 100003,
	};
	int fd = syscall(__NR_perf_event_open, &attr, 0, -1, -1, 0);

	return fd < 0 ? NULL : bpf_program__attach_perf_event(skel->progs.in_nmi, fd);
}

static void test_reader(struct bpf_program *reader, struct bpf_program *sleeper, bool in_memory)
{
	bool nmi = reader == skel->progs.in_nmi, fired = false;
	struct bpf_link *link, *first = NULL;
	static char present[PAGE];
	char name[64];

	snprintf(name, sizeof(name), "%s_%s", bpf_program__name(reader),
		 in_memory ? "in_memory" : "live");
	if (!test__start_subtest(name))
		return;

	link = nmi ? attach_to_nmi() : bpf_program__attach(reader);
	if (!link && nmi && (errno == ENOENT || errno == EOPNOTSUPP)) {
		test__skip();
		return;
	}
	if (!ASSERT_OK_PTR(link, "attach"))
		return;
	/* Of the programs on a uprobe, the last to be attached runs first. */
	if (in_memory && sleeper)
		first = bpf_program__attach(sleeper);

	fill(&own, 0x3f80 | (random() & 0x3f));
	memset(skel->bss->reads, UNTOUCHED, sizeof(skel->bss->reads));
	skel->bss->after_partner = in_memory;
	for (int tries = nmi ? 100000 : 1; tries && !fired; tries--) {
		madvise(skel->bss->missing_page, PAGE, MADV_DONTNEED);
		fired = fire(syscall(__NR_gettid), in_memory ? skel->bss->missing_page : present);
	}
	if (ASSERT_TRUE(fired, "the program ran"))
		check_reads();

	bpf_link__destroy(first);
	bpf_link__destroy(link);
}

static void test_readers(void)
{
	struct uffdio_register range = { .range.len = PAGE, .mode = UFFDIO_REGISTER_MODE_MISSING };
	void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	long uffd = syscall(__NR_userfaultfd, O_CLOEXEC);
	struct uffdio_api api = { .api = UFFD_API };
	pthread_t thread;
	cpu_set_t here;

	/* test_progs resets the affinity after each test. */
	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	range.range.start = (long)page;
	skel->bss->missing_page = page;
	fill(&partners, 0x5f80);
	if (!ASSERT_OK(sched_setaffinity(0, sizeof(here), &here), "affinity") ||
	    !ASSERT_OK(ioctl(uffd, UFFDIO_API, &api), "userfaultfd") ||
	    !ASSERT_OK(ioctl(uffd, UFFDIO_REGISTER, &range), "register") ||
	    !ASSERT_OK(pthread_create(&thread, NULL, partner, (void *)uffd), "partner"))
		goto out;

	for (int in_memory = 0; in_memory < 2; in_memory++) {
		test_reader(skel->progs.uprobe_entry, skel->progs.sleep_in_entry, in_memory);
		test_reader(skel->progs.uprobe_sleepable, skel->progs.sleep_in_entry, in_memory);
		test_reader(skel->progs.uprobe_multi, skel->progs.sleep_in_entry, in_memory);
		test_reader(skel->progs.usdt_marker, skel->progs.sleep_in_entry, in_memory);
		test_reader(skel->progs.uretprobe, skel->progs.sleep_in_return, in_memory);
		test_reader(skel->progs.uretprobe_multi, skel->progs.sleep_in_return, in_memory);
		test_reader(skel->progs.tracepoint, NULL, in_memory);
		test_reader(skel->progs.tp_btf, NULL, in_memory);
		test_reader(skel->progs.in_nmi, NULL, in_memory);
	}
	WRITE_ONCE(ending, true);
	madvise(page, PAGE, MADV_DONTNEED);
	syscall(__NR_uname, page);
	pthread_join(thread, NULL);
out:
	close(uffd);
	munmap(page, PAGE);
}

static void test_no_user_state(void)
{
	skel->links.leave_idle = bpf_program__attach(skel->progs.leave_idle);
	for (int i = 0; i < 1000 && !READ_ONCE(skel->bss->idle_err); i++)
		usleep(1000);
	ASSERT_EQ(skel->bss->idle_err, -ENODATA, "result");
	ASSERT_EQ(skel->data->idle_value, 0, "value");
}

static void test_other_type(void)
{
	struct user_xreg *other = user_xreg__open();
	char log[16384] = "";

	if (!ASSERT_OK_PTR(other, "open"))
		return;

	bpf_program__set_autoload(other->progs.socket_filter, true);
	bpf_program__set_log_buf(other->progs.socket_filter, log, sizeof(log));
	ASSERT_ERR(user_xreg__load(other), "load");
	ASSERT_HAS_SUBSTR(log, "bpf_read_user_xreg is not allowed", "log");
	user_xreg__destroy(other);
}

/* Either the verifier or the kfunc must catch it. */
static void test_null_dst(void)
{
	struct user_xreg *other = user_xreg__open();
	char log[16384] = "";

	if (!ASSERT_OK_PTR(other, "open"))
		return;

	bpf_program__set_autoload(other->progs.null_dst, true);
	bpf_program__set_log_buf(other->progs.null_dst, log, sizeof(log));
	if (user_xreg__load(other)) {
		ASSERT_HAS_SUBSTR(log, "NULL pointer", "log");
	} else {
		other->links.null_dst = bpf_program__attach(other->progs.null_dst);
		user_xreg_target();
		ASSERT_EQ(other->bss->null_err, -EINVAL, "result");
	}
	user_xreg__destroy(other);
}

void test_user_xreg(void)
{
	unsigned int a, b, c, d;

	__cpuid(1, a, b, c, d);
	if (!(c & bit_OSXSAVE)) {
		test__skip();
		return;
	}
	asm("xgetbv" : "=a" (enabled), "=d" (d) : "c" (0));
	enabled &= 1 << SSE | 1 << YMM | 1 << OPMASK | 1 << ZMM_HIGH | 1 << ZMM16 | 1 << APX;

	skel = user_xreg__open_and_load();
	if (!ASSERT_OK_PTR(skel, "load"))
		return;

	test_readers();
	if (test__start_subtest("no_user_state"))
		test_no_user_state();
	if (test__start_subtest("other_type"))
		test_other_type();
	if (test__start_subtest("null_dst"))
		test_null_dst();
	user_xreg__destroy(skel);
}
#else
void test_user_xreg(void)
{
	test__skip();
}
#endif
