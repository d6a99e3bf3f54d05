// SPDX-License-Identifier: GPL-2.0
/*
 * Calls of fpu_read_user_reg(), for the tests. fpu_read.h has the requests. The
 * function is not exported, so each request brings its address.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <asm/fpu/api.h>
#include <asm/nmi.h>

#include "fpu_read.h"

#define MAX_ENTRIES	262144

static int (*read_reg)(void *dst, unsigned int size, unsigned int reg);
static struct fpu_read_request logged;
static struct fpu_read_entry *entries;
static unsigned int nr_entries;

static void fill(struct fpu_read_entry *entry, const struct fpu_read_request *request)
{
	void *to = entry->data;

	entry->tid = current->pid;
	entry->error = 0;
	for (unsigned int i = 0; i < request->nr && !entry->error; i++) {
		*(u64 *)to = 0;
		entry->error = read_reg(to, request->regs[i].size, request->regs[i].reg);
		to += round_up(request->regs[i].size, 8);
	}
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (logged.nr && nr_entries < MAX_ENTRIES)
		fill(&entries[nr_entries++], &logged);
	return NMI_DONE;
}

static long fpu_read_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct fpu_read_request request;

	if (copy_from_user(&request, (void __user *)arg, sizeof(request)))
		return -EFAULT;

	read_reg = (void *)(unsigned long)request.function;
	if (command == FPU_READ_IN_EACH_NMI) {
		nr_entries = 0;
		logged = request;
		return 0;
	}

	memset(entries, 0, sizeof(*entries));
	if (command == FPU_READ_IN_SECTION)
		kernel_fpu_begin();
	fill(entries, &request);
	if (command == FPU_READ_IN_SECTION)
		kernel_fpu_end();
	nr_entries = 1;
	logged.nr = 0;
	return 0;
}

static ssize_t fpu_read_read(struct file *file, char __user *buf, size_t size, loff_t *pos)
{
	logged.nr = 0;
	return simple_read_from_buffer(buf, size, pos, entries, sizeof(*entries) * nr_entries);
}

static const struct proc_ops fpu_read_ops = {
	.proc_read = fpu_read_read,
	.proc_ioctl = fpu_read_ioctl,
#ifdef CONFIG_COMPAT
	.proc_compat_ioctl = fpu_read_ioctl,
#endif
	.proc_lseek = default_llseek,
};

static int __init fpu_read_init(void)
{
	entries = vmalloc_array(MAX_ENTRIES, sizeof(*entries));
	if (!entries || !proc_create("fpu_read", 0600, NULL, &fpu_read_ops))
		return -ENOMEM;

	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, "fpu_read");
}
module_init(fpu_read_init);

MODULE_DESCRIPTION("Calls of fpu_read_user_reg()");
MODULE_LICENSE("GPL");
