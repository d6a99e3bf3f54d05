// SPDX-License-Identifier: GPL-2.0
/*
 * A probe on each VEX and EVEX opcode that this CPU runs, with a register and
 * with a RIP-relative operand. The CPU alone says which those are. The kernel
 * must refuse the gathers and scatters, and step all others.
 */
#include <elf.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <linux/bpf.h>

#include "probes.h"

#define FILE_NAME	"/tmp/opcodes"
#define SLOT		16
#define MAX_SLOTS	8192
#define CODE_SIZE	(SLOT * MAX_SLOTS)
#define DATA_SIZE	4096
#define OPERAND		(CODE_SIZE + 1024)
/* The first slots of the file hold its ELF header. */
#define FIRST_SLOT	4
#define SI		6
#define DI		7

enum form { RIP_RELATIVE, REGISTER, VECTOR_INDEX, NR_FORMS };

struct opcode {
	bool evex;
	unsigned int map, prefix, byte, reg;
	enum form form;
};

/* The slots, and behind them the data that their operands point to. */
static __u8 *code;
static __u8 data[DATA_SIZE / 2];
static unsigned int nr_slots = FIRST_SLOT;
static struct state state;
static sigjmp_buf fault;
static __u64 without[MAX_SLOTS], with[MAX_SLOTS];
static bool must_refuse[MAX_SLOTS];

static bool has_immediate(const struct opcode *op)
{
	return op->map == 3 || (op->map == 1 && (op->byte / 4 == 0x70 / 4 || op->byte == 0xc2 ||
						 (op->byte >= 0xc4 && op->byte <= 0xc6)));
}

/* The reg field of these is a part of the opcode. */
static bool is_group(const struct opcode *op)
{
	if (op->map == 1)
		return (op->byte >= 0x71 && op->byte <= 0x73) || op->byte == 0xae;
	return op->map == 2 && (op->byte == 0xf3 || op->byte == 0xc6 || op->byte == 0xc7);
}

/* A real CPU can trap after each lane of these, so a probe would fire several times. */
static bool is_gather_or_scatter(const struct opcode *op)
{
	if (op->map != 2)
		return false;
	if (op->byte >= 0x90 && op->byte <= 0x93)
		return true;
	return op->evex && ((op->byte >= 0xa0 && op->byte <= 0xa3) ||
			    op->byte == 0xc6 || op->byte == 0xc7);
}

/*
 * @variant gives W, L, and whether vvvv is in use. The operands are SI and DI,
 * which the kernel would like for itself. RIP-relative forms have B and X set.
 */
static void encode(unsigned int slot, const struct opcode *op, unsigned int variant)
{
	unsigned int vvvv = variant & 1 ? 0 : DI, w = variant >> 1 & 1, length = variant >> 2;
	unsigned int rxb = op->form == RIP_RELATIVE ? 0x80 : 0xe0;
	__u8 *at = code + SLOT * slot;

	if (op->evex) {
		*at++ = 0x62;
		*at++ = rxb | 0x10 | op->map;
		*at++ = w << 7 | (~vvvv & 15) << 3 | 4 | op->prefix;
		*at++ = 2 * length << 5 | 8 | (op->form == VECTOR_INDEX);
	} else if (op->map == 1 && !w && op->byte & 1) {
		*at++ = 0xc5;
		*at++ = 0x80 | (~vvvv & 15) << 3 | length << 2 | op->prefix;
	} else {
		*at++ = 0xc4;
		*at++ = rxb | op->map;
		*at++ = w << 7 | (~vvvv & 15) << 3 | length << 2 | op->prefix;
	}
	*at++ = op->byte;

	if (op->map == 1 && op->byte == 0x77) {
		/* vzeroupper has no operands. */
	} else if (op->form == RIP_RELATIVE) {
		*at++ = op->reg << 3 | 5;
		*(__s32 *)at = code + OPERAND - (at + 4 + has_immediate(op));
		at += 4;
	} else if (op->form == REGISTER) {
		*at++ = 0xc0 | op->reg << 3 | 1;
	} else {
		*at++ = op->reg << 3 | 4;
		*at++ = 4 << 3 | 3;	/* (%rbx, %xmm4) */
	}
	if (has_immediate(op))
		*at++ = 0x11;
	*at = 0xc3;
}

static __u64 hash(__u64 sum, const void *bytes, size_t size)
{
	for (const __u64 *word = bytes; size; size -= 8)
		sum = (sum ^ sum >> 29 ^ *word++) * 0x9e3779b97f4a7c15;
	return sum;
}

/* Return a hash of the general registers and flags that the instruction leaves. */
static __u64 execute(unsigned int slot)
{
	__u64 a = 3, c = 5, d = 7, b = (long)code + OPERAND, si = b + 64, di = b + 128, flags;

	asm volatile("sub $128, %%rsp; vpxor %%xmm4, %%xmm4, %%xmm4; cmp %%eax, %%eax\n"
		     "call *%7; pushf; pop %6; add $128, %%rsp"
		     : "+a" (a), "+b" (b), "+c" (c), "+d" (d), "+S" (si), "+D" (di), "=r" (flags)
		     : "r" (code + SLOT * slot) : "memory");
	return hash(0, (__u64[]) { a, b, c, d, si, di, flags }, 7 * 8);
}

/* The same from a known state, with the vector registers and the data. */
static __u64 run(unsigned int slot)
{
	static __u8 image[sizeof(state.image)] __attribute__((__aligned__(64)));
	__u64 sum;

	memcpy(code + CODE_SIZE, data, sizeof(data));
	state_load(&state);
	sum = execute(slot);
	asm volatile("xsave %0" : "+m" (image) : "a" (cpu.usable), "d" (0));
	return hash(hash(sum, image, sizeof(image)), code + CODE_SIZE, sizeof(data));
}

static void on_fault(int signal)
{
	siglongjmp(fault, 1);
}

static bool cpu_runs(unsigned int slot)
{
	if (sigsetjmp(fault, 0))
		return false;
	execute(slot);
	return true;
}

static void add_if_it_runs(const struct opcode *op)
{
	for (unsigned int variant = 0; variant < 8; variant++) {
		encode(nr_slots, op, variant);
		if (cpu_runs(nr_slots)) {
			memcpy(code + CODE_SIZE, data, sizeof(data));
			must_refuse[nr_slots++] = is_gather_or_scatter(op);
			return;
		}
	}
}

static void find_opcodes(void)
{
	struct sigaction action = { .sa_handler = on_fault, .sa_flags = SA_NODEFER };

	sigaction(SIGILL, &action, NULL);
	for (unsigned int i = 0; i < 2 * 8 * 4 * 256; i++) {
		struct opcode op = { i >> 13, i >> 10 & 7, i >> 8 & 3, i & 255, SI };
		unsigned int before = nr_slots;

		/* EVEX has maps 5 and 6 too. Its map 4 is of APX. */
		if (op.evex ? !(cpu.usable & X_OPMASK) || !(0x6e >> op.map & 1) : op.map - 1 > 2)
			continue;

		for (op.form = 0; op.form < NR_FORMS; op.form++) {
			if (op.form == VECTOR_INDEX && (nr_slots > before || op.map != 2))
				continue;
			for (op.reg = is_group(&op) ? 0 : SI; op.reg <= SI + is_group(&op);
			     op.reg++)
				add_if_it_runs(&op);
		}
	}
	signal(SIGILL, SIG_DFL);
}

static void map_file(const void *bytes, size_t size)
{
	int fd = open(FILE_NAME, O_RDWR | O_CREAT | O_TRUNC, 0755);
	Elf64_Ehdr header = { ELFMAG, .e_machine = EM_X86_64 };

	if (write(fd, bytes, size) < 0 || pwrite(fd, &header, sizeof(header), 0) < 0)
		ksft_exit_fail_msg(FILE_NAME ": %s\n", strerror(errno));
	mmap(code, CODE_SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE | (code ? MAP_FIXED : 0), fd, 0);
	close(fd);
}

static void run_all(void)
{
	for (unsigned int slot = FIRST_SLOT; slot < nr_slots; slot++)
		with[slot] = run(slot);
}

static unsigned long long first_bytes(unsigned int slot)
{
	return __builtin_bswap64(*(__u64 *)(code + SLOT * slot));
}

TEST_F_TIMEOUT(probes, each_opcode, 600)
{
	static unsigned long hits[MAX_SLOTS];
	unsigned int probed = 0, refused = 0, misjudged = 0, missed = 0, wrong = 0;

	code = mmap(NULL, CODE_SIZE + DATA_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (unsigned int i = 0; i < sizeof(data); i++)
		data[i] = random();
	/* The operand must do for vldmxcsr. */
	*(__u32 *)(data + OPERAND - CODE_SIZE) = 0x3f80;
	state_fill(&state, OWNER_TASK, 0x3f80bf80, X_ALL);

	memcpy(code + CODE_SIZE, data, sizeof(data));
	find_opcodes();
	map_file(code, CODE_SIZE);
	run_all();
	memcpy(without, with, sizeof(with));

	for (unsigned int slot = FIRST_SLOT; slot < nr_slots; slot++) {
		int error = probe_add(FILE_NAME, SLOT * slot);

		if (error != (must_refuse[slot] ? EOPNOTSUPP : 0) && misjudged++ < 5)
			TH_LOG("%016llx: error %d", first_bytes(slot), error);
		if (error)
			refused++;
		else
			probed++;
	}
	ASSERT_EQ(0, misjudged);
	with_probes(run_all);
	ASSERT_EQ(probed, probes_finish(hits));

	for (unsigned int i = 0; i < probed; i++)
		missed += hits[i] != 1;
	for (unsigned int slot = FIRST_SLOT; slot < nr_slots; slot++) {
		if (with[slot] != without[slot] && wrong++ < 5)
			TH_LOG("%016llx", first_bytes(slot));
	}
	ksft_print_msg("%u instructions, %u refused, %u missed, %u wrong\n", nr_slots - FIRST_SLOT,
		       refused, missed, wrong);
	ASSERT_EQ(0, missed + wrong);
	/* AVX2 has four opcodes that gather. AVX-512 has as many, and four that scatter. */
	ASSERT_GE(refused, cpu.usable & X_OPMASK ? 12 : 4);
	ASSERT_GE(nr_slots, cpu.usable & X_OPMASK ? 1400 : 600);
}

/* Return 0, or the kernel's reason not to attach a BPF program there with uprobe_multi. */
static int attach_multi(unsigned long offset)
{
	const struct bpf_insn program[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_K }, { BPF_JMP | BPF_EXIT }
	};
	union bpf_attr attr;
	int fd;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_KPROBE;
	attr.expected_attach_type = BPF_TRACE_UPROBE_MULTI;
	attr.insns = (unsigned long)program;
	attr.insn_cnt = ARRAY_SIZE(program);
	attr.license = (unsigned long)"GPL";
	fd = syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));

	memset(&attr, 0, sizeof(attr));
	attr.link_create.prog_fd = fd;
	attr.link_create.attach_type = BPF_TRACE_UPROBE_MULTI;
	attr.link_create.uprobe_multi.path = (unsigned long)FILE_NAME;
	attr.link_create.uprobe_multi.offsets = (unsigned long)&offset;
	attr.link_create.uprobe_multi.cnt = 1;
	return syscall(SYS_bpf, BPF_LINK_CREATE, &attr, sizeof(attr)) < 0 ? errno : 0;
}

TEST_F(probes, refused_with_the_reason)
{
	static const struct {
		__u8 bytes[SLOT];
		int error;
		const char *reason;
	} rows[] = {
		{ "\xf0\xff\x07", EOPNOTSUPP, "Cannot step" },	/* lock incl (%rdi) */
		{ "\x66\x66\x48\xe8", EOPNOTSUPP, "Cannot step" },	/* a call for TLS */
		{ "\xcc", EOPNOTSUPP, "Cannot step" },
		{ "\x0f\x05", EOPNOTSUPP, "Cannot step" },		/* syscall */
		{ "\x0f\x34", EOPNOTSUPP, "Cannot step" },		/* sysenter */
		{ "\xcd\x80", EOPNOTSUPP, "Cannot step" },		/* int $0x80 */
		{ "\x48\xcf", EOPNOTSUPP, "Cannot step" },		/* iretq */
		{ "\xff\x1f", EOPNOTSUPP, "Cannot step" },		/* lcall *(%rdi) */
		{ "\xc7\xf8", EOPNOTSUPP, "Cannot step" },		/* xbegin */
		{ "\x0f\x01\xd7", EOPNOTSUPP, "Cannot step" },		/* enclu */
		{ "\x0f\x01\x07", EOPNOTSUPP, "Cannot step" },		/* sgdt (%rdi) */
		{ "\x0f\x01\x0f", EOPNOTSUPP, "Cannot step" },		/* sidt (%rdi) */
		{ "\x0f\x00\x07", EOPNOTSUPP, "Cannot step" },		/* sldt (%rdi) */
		{ "\x0f\x00\xc0", EOPNOTSUPP, "Cannot step" },		/* sldt %eax */
		{ "\x0f\x00\x0f", EOPNOTSUPP, "Cannot step" },		/* str (%rdi) */
		{ "\x0f\x00\xc8", EOPNOTSUPP, "Cannot step" },		/* str %eax */
		{ "\x0f\x01\x27", EOPNOTSUPP, "Cannot step" },		/* smsw (%rdi) */
		{ "\x48\x0f\x01\xe0", EOPNOTSUPP, "Cannot step" },	/* smsw %rax */
		{ "\x0f\xa2", EOPNOTSUPP, "Cannot step" },		/* cpuid */
		{ "\xc4\xe2\x69\x90\x04\x0f", EOPNOTSUPP, "Cannot step" }, /* vpgatherdd */
		{ "\xc4\xe2\xed\x93\x04\x0f", EOPNOTSUPP, "Cannot step" }, /* vgatherqpd */
		{ "\x62\xf2\x7d\x49\x90\x04\x0f", EOPNOTSUPP, "Cannot step" }, /* vpgatherdd */
		{ "\x62\xf2\xfd\x49\x93\x04\x0f", EOPNOTSUPP, "Cannot step" }, /* vgatherqpd */
		{ "\x62\xf2\x7d\x49\xa0\x04\x0f", EOPNOTSUPP, "Cannot step" }, /* vpscatterdd */
		{ "\x62\xf2\xfd\x49\xa3\x04\x0f", EOPNOTSUPP, "Cannot step" }, /* vscatterqpd */
		{ "\x62\xf2\x7d\x49\xc6\x0c\x0f", EOPNOTSUPP, "Cannot step" }, /* vgatherpf0dps */
		{ "\x62\xf2\xfd\x49\xc7\x34\x0f", EOPNOTSUPP, "Cannot step" }, /* vscatterpf1qpd */
		{ "\xc4\xe2\x78\xff\xc0", ENOEXEC, "no known instruction" },
		{ "\x3e\xff\xe0" },					/* notrack jmp *%rax */
		{ "\xc4\xe3\xf9\x6b\xc2\x10" },				/* FMA4's vfmaddsd */
		/* These share an opcode byte with an instruction that is refused. */
		{ "\x0f\x01\xd0" },					/* xgetbv */
		{ "\x0f\x01\xf9" },					/* rdtscp */
		{ "\xc5\xf8\x90\xc1" },					/* kmovw %k1, %k0 */
	};
	__u8 file[SLOT * (FIRST_SLOT + 1)] = {};
	struct perf_event_attr attr = new_attr();

	ASSERT_TRUE(source_attr(&attr, UPROBE));
	attr.uprobe_path = (long)FILE_NAME;
	attr.probe_offset = SLOT * FIRST_SLOT;

	for (unsigned int i = 0; i < ARRAY_SIZE(rows); i++) {
		int log = open(TRACING "error_log", O_RDWR | O_TRUNC), fd;
		char text[512] = {};

		memcpy(file + SLOT * FIRST_SLOT, rows[i].bytes, SLOT);
		unlink(FILE_NAME);
		map_file(file, sizeof(file));
		EXPECT_EQ(rows[i].error, probe_add(FILE_NAME, SLOT * FIRST_SLOT))
			TH_LOG("row %u", i);
		close(log);
		ASSERT_LE(0, read(open(TRACING "error_log", O_RDONLY), text, sizeof(text) - 1));
		EXPECT_TRUE(rows[i].reason ? !!strstr(text, rows[i].reason) : !*text);

		fd = event_open(&attr, 0, -1);
		EXPECT_EQ(rows[i].error, fd < 0 ? -fd : 0) TH_LOG("row %u", i);
		EXPECT_EQ(rows[i].error, attach_multi(SLOT * FIRST_SLOT)) TH_LOG("row %u", i);
	}
}

/* Each of these keeps the task's IP or flags somewhere, and must not keep those of the step. */
extern char probed_pushf[], probed_ljmp[], probed_lret[];

static __attribute__((__noipa__)) void keep_state(void)
{
	asm volatile("sub $128, %%rsp\n"
		     "probed_pushf: pushf; popf; nop\n"
		     "mov %%cs, %%eax; push %%rax; lea 1f(%%rip), %%rax; push %%rax\n"
		     "probed_lret: lretq\n"
		     "1: mov %%cs, %%eax; push %%rax; lea 2f(%%rip), %%rax; push %%rax\n"
		     "probed_ljmp: rex.W ljmp *(%%rsp)\n"
		     "2: add $144, %%rsp" : : : "rax", "memory");
}

TEST_F(probes, flags_and_far_transfers)
{
	char * const places[] = { probed_pushf, probed_lret, probed_ljmp };
	unsigned long hits[ARRAY_SIZE(places)];

	for (unsigned int i = 0; i < ARRAY_SIZE(places); i++)
		ASSERT_EQ(0, probe_add("/root/probe_opcodes", file_offset(places[i])));
	with_probes(keep_state);
	ASSERT_EQ(ARRAY_SIZE(places), probes_finish(hits));
	for (unsigned int i = 0; i < ARRAY_SIZE(places); i++) {
		EXPECT_EQ(1, hits[i])
			TH_LOG("place %u", i);
	}
}

TEST_HARNESS_MAIN
