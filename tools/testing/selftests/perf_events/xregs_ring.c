// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../kselftest.h"
#include "xregs_ring.h"

#define PAGE	4096

struct perf_event_attr new_attr(void)
{
	return (struct perf_event_attr) {
		.size		= sizeof(struct perf_event_attr),
		.sample_type	= PERF_SAMPLE_IP | PERF_SAMPLE_TID,
		.read_format	= PERF_FORMAT_LOST,
		.sample_period	= 1,
		.disabled	= 1,
	};
}

void ask(struct perf_event_attr *attr, enum side side, unsigned int qwords, struct masks masks)
{
	attr->sample_simd_regs_enabled = 1;
	attr->sample_simd_vec_reg_qwords = qwords;
	attr->sample_simd_pred_reg_qwords |= !!masks.preds;
	if (side == USER) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = masks.regs;
		attr->sample_simd_vec_reg_user = masks.vectors;
		attr->sample_simd_pred_reg_user = masks.preds;
	} else {
		attr->sample_type |= PERF_SAMPLE_REGS_INTR;
		attr->sample_regs_intr = masks.regs;
		attr->sample_simd_vec_reg_intr = masks.vectors;
		attr->sample_simd_pred_reg_intr = masks.preds;
	}
}

void ask_all(struct perf_event_attr *attr, __u32 components)
{
	__u32 have = components & cpu.usable;
	struct masks masks = {
		.regs	 = BIT(PERF_REG_X86_IP) | (have & X_APX ? PERF_X86_EGPRS_MASK : 0),
		.vectors = LOW_BITS(cpu.vectors) & (have & X_ZMM16 ? ~0 : 0xffff),
		.preds	 = have & X_OPMASK ? PERF_X86_SIMD_PRED_MASK : 0,
	};

	masks.regs |= attr->precise_ip ? 0 : MXCSR_BIT;
	for (int side = 0; side < NR_SIDES; side++)
		ask(attr, side, have & X_ZMM_HIGH ? 8 : have & X_YMM ? 4 : 2, masks);
}

struct masks masks_of(const struct perf_event_attr *attr, enum side side)
{
	if (side == USER) {
		return (struct masks) { attr->sample_regs_user, attr->sample_simd_vec_reg_user,
					attr->sample_simd_pred_reg_user };
	}
	return (struct masks) { attr->sample_regs_intr, attr->sample_simd_vec_reg_intr,
				attr->sample_simd_pred_reg_intr };
}

int event_open(const struct perf_event_attr *attr, int pid, int on_cpu)
{
	struct perf_event_attr copy = *attr;
	int fd = syscall(SYS_perf_event_open, &copy, pid, on_cpu, -1, 0);

	return fd < 0 ? -errno : fd;
}

struct ring *ring_map(int fd, const struct perf_event_attr *attr, size_t pages, bool overwrite)
{
	struct ring *ring = malloc(sizeof(*ring));

	if (fd < 0)
		ksft_exit_fail_msg("perf_event_open: %s\n", strerror(-fd));

	ring->fd = fd;
	ring->attr = *attr;
	ring->size = pages * PAGE;
	ring->position = 0;
	ring->overwrite = overwrite;
	ring->page = mmap(NULL, ring->size + PAGE, PROT_READ | (overwrite ? 0 : PROT_WRITE),
			  MAP_SHARED, fd, 0);
	if (ring->page == MAP_FAILED)
		ksft_exit_fail_msg("mmap: %s\n", strerror(errno));
	return ring;
}

struct ring *ring_open(const struct perf_event_attr *attr, int pid, int on_cpu, size_t pages)
{
	return ring_map(event_open(attr, pid, on_cpu), attr, pages, false);
}

void ring_close(struct ring *ring)
{
	munmap(ring->page, ring->size + PAGE);
	close(ring->fd);
	free(ring);
}

void ring_enable(struct ring *ring)
{
	raw_syscall(SYS_ioctl, ring->fd, PERF_EVENT_IOC_ENABLE, 0);
}

void ring_disable(struct ring *ring)
{
	raw_syscall(SYS_ioctl, ring->fd, PERF_EVENT_IOC_DISABLE, 0);
}

__u64 ring_count(struct ring *ring, __u64 *lost)
{
	__u64 values[2];

	if (read(ring->fd, values, sizeof(values)) != sizeof(values))
		ksft_exit_fail_msg("read: %s\n", strerror(errno));
	*lost = values[1];
	return values[0];
}

static const __u64 *parse_block(const __u64 *at, struct block *block, struct masks masks)
{
	block->masks = masks;
	block->abi = *at++;
	block->regs = at;
	if (block->abi)
		at += __builtin_popcountll(masks.regs);
	if (block->abi & PERF_SAMPLE_REGS_ABI_SIMD) {
		block->nr_vectors = *at++;
		block->vector_qwords = *at++;
		block->nr_pred = *at++;
		block->pred_qwords = *at++;
		block->data = at;
		at += block->nr_vectors * block->vector_qwords;
		at += block->nr_pred * block->pred_qwords;
	}
	return at;
}

static void parse(const struct perf_event_attr *attr, const __u64 *record, struct sample *sample)
{
	const __u64 *at = record + 1;

	*sample = (struct sample) { .size = record[0] >> 48 };
	sample->ip = *at++;
	sample->tid = *at++ >> 32;
	if (attr->sample_type & PERF_SAMPLE_RAW)
		at += ((__u32)*at + 4) / 8;
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK) {
		sample->branches = *at++;
		at += 3 * sample->branches;
	}
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		at = parse_block(at, &sample->side[USER], masks_of(attr, USER));
	if (attr->sample_type & PERF_SAMPLE_STACK_USER) {
		sample->stack_size = *at++;
		at += sample->stack_size ? sample->stack_size / 8 + 1 : 0;
	}
	if (attr->sample_type & PERF_SAMPLE_REGS_INTR)
		at = parse_block(at, &sample->side[INTR], masks_of(attr, INTR));
	if (attr->sample_type & PERF_SAMPLE_AUX)
		at += *at / 8 + 1;

	if (8 * (at - record) != sample->size)
		ksft_exit_fail_msg("a record of %u bytes holds %td\n",
				   sample->size, 8 * (at - record));
}

/* Read the record at the ring's position, where it is unless it wraps. */
static const __u64 *take_record(struct ring *ring)
{
	const char *data = (char *)ring->page + PAGE;
	size_t offset = ring->position & (ring->size - 1);
	const struct perf_event_header *header = (const void *)(data + offset);
	size_t first = ring->size - offset;

	if (header->size < 24)
		ksft_exit_fail_msg("a record has %u bytes\n", header->size);

	ring->position += header->size;
	if (header->size <= first)
		return (const __u64 *)header;

	memcpy(ring->record, header, first);
	memcpy((char *)ring->record + first, data, header->size - first);
	return ring->record;
}

bool ring_next(struct ring *ring, struct sample *sample)
{
	for (;;) {
		__u64 end = ring->page->data_head;
		const __u64 *record;

		/* x86 keeps loads in order, and stores after loads. */
		asm volatile("" : : : "memory");
		/* A backward ring is read from its head to where it began. */
		if (ring->attr.write_backward)
			end = 0;
		else if (!ring->overwrite)
			ring->page->data_tail = ring->position;
		/* A 32-bit kernel's head has 32 bits. */
		if ((__u32)ring->position == (__u32)end)
			return false;

		record = take_record(ring);
		if ((__u32)record[0] == PERF_RECORD_SAMPLE) {
			parse(&ring->attr, record, sample);
			return true;
		}
	}
}

__u64 block_reg(const struct block *block, unsigned int bit)
{
	return block->regs[__builtin_popcountll(block->masks.regs & LOW_BITS(bit))];
}

/* Do the words for the bits from @first on equal @want? A NULL @want is zeros. */
static bool words_match(const struct block *block, unsigned int first, unsigned int nr,
			const __u64 *want, unsigned int stride)
{
	for (__u32 left = block->masks.regs >> first & LOW_BITS(nr); left; left &= left - 1) {
		unsigned int i = __builtin_ctz(left);

		if (block_reg(block, first + i) != (want ? want[i / 2 * stride + i % 2] : 0))
			return false;
	}
	return true;
}

static bool simd_matches(const struct perf_event_attr *attr, const struct block *block,
			 const struct values *want)
{
	const __u64 *at = block->data;
	unsigned int nr = 0;

	if (block->nr_vectors > (__u64)__builtin_popcountll(block->masks.vectors) ||
	    block->vector_qwords > attr->sample_simd_vec_reg_qwords ||
	    block->nr_pred != (__u64)__builtin_popcount(block->masks.preds) ||
	    block->pred_qwords != attr->sample_simd_pred_reg_qwords)
		return false;

	for (__u32 left = block->masks.vectors; left; left &= left - 1, nr++) {
		for (unsigned int q = 0; q < attr->sample_simd_vec_reg_qwords; q++) {
			bool there = nr < block->nr_vectors && q < block->vector_qwords;

			if ((there ? *at++ : 0) != want->vector[__builtin_ctz(left)][q])
				return false;
		}
	}
	for (__u32 left = block->masks.preds; left; left &= left - 1) {
		if (*at++ != want->opmask[__builtin_ctz(left)])
			return false;
	}
	return words_match(block, PERF_REG_X86_R16, 16, want->egpr, 2) &&
	       words_match(block, PERF_REG_X86_MXCSR, 1, &want->mxcsr, 0);
}

enum verdict judge(const struct ring *ring, const struct block *block, const struct values *want)
{
	const struct perf_event_attr *attr = &ring->attr;

	if (!block->abi)
		return ABSENT;
	if (!(block->abi & PERF_SAMPLE_REGS_ABI_SIMD) != !attr->sample_simd_regs_enabled)
		return WRONG;

	if (!attr->sample_simd_regs_enabled) {
		if (words_match(block, PERF_REG_X86_XMM0, 32, want->vector[0], 8))
			return RIGHT;
		return words_match(block, PERF_REG_X86_XMM0, 32, NULL, 0) ? NOT_CAPTURED : WRONG;
	}

	/* Without any width, a captured block has four zeros as well. */
	if (!(block->nr_vectors | block->vector_qwords | block->nr_pred | block->pred_qwords) &&
	    (attr->sample_simd_vec_reg_qwords || attr->sample_simd_pred_reg_qwords)) {
		return words_match(block, PERF_REG_X86_R16, 17, NULL, 0) &&
		       words_match(block, PERF_REG_X86_MXCSR, 1, NULL, 0) ? NOT_CAPTURED : WRONG;
	}

	return simd_matches(attr, block, want) ? RIGHT : WRONG;
}

void show(const struct sample *sample, enum side side)
{
	const struct block *block = &sample->side[side];
	__u64 words = block->nr_vectors * block->vector_qwords;

	ksft_print_msg("%s of %u at %#llx: abi %llu, %llu x %llu + %llu x %llu, %#llx ... %#llx\n",
		       side == USER ? "REGS_USER" : "REGS_INTR", sample->tid, sample->ip,
		       block->abi, block->nr_vectors, block->vector_qwords,
		       block->nr_pred, block->pred_qwords,
		       words ? block->data[0] : 0, words ? block->data[words - 1] : 0);
}

struct tally ring_judge(struct ring *ring, const struct values *want)
{
	struct tally tally = {};
	struct sample sample;

	while (ring_next(ring, &sample)) {
		tally.samples++;
		for (int side = 0; side < NR_SIDES; side++) {
			enum verdict verdict = judge(ring, &sample.side[side], want);

			if (!tally.side[side][verdict]++ && verdict == WRONG)
				show(&sample, side);
		}
	}
	return tally;
}
