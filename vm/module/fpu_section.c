// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel FPU section with known values, for the tests.
 *
 * A write of an XSAVE image to /proc/fpu_section loads it between
 * kernel_fpu_begin() and kernel_fpu_end(), and calls fpu_section_inside() as
 * often as the file offset says. An odd count has a kernel thread do it.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>
#include <asm/fpu/api.h>

static u8 image[PAGE_SIZE] __aligned(64);
static unsigned int calls;

static noinline void fpu_section_inside(void)
{
	asm volatile("nop; nop; nop; nop; nop");
}

static void fpu_section(struct work_struct *work)
{
	u64 components = ((struct xregs_state *)image)->header.xfeatures;

	kernel_fpu_begin();
	if (boot_cpu_has(X86_FEATURE_XSAVE))
		asm volatile("xrstor %0" : : "m" (image), "a" ((u32)components), "d" (0));
	else
		asm volatile("fxrstor %0" : : "m" (image));
	for (unsigned int i = 0; i < calls; i++)
		fpu_section_inside();
	kernel_fpu_end();
}

static DECLARE_WORK(work, fpu_section);

/* An empty write uses the last image again, and so is short enough to sweep. */
static ssize_t fpu_section_write(struct file *file, const char __user *buf, size_t size,
				 loff_t *pos)
{
	if (size > sizeof(image) || copy_from_user(image, buf, size))
		return -EINVAL;

	calls = *pos;
	if (calls & 1) {
		schedule_work(&work);
		flush_work(&work);
	} else {
		fpu_section(NULL);
	}
	return size;
}

static const struct proc_ops fpu_section_ops = {
	.proc_write = fpu_section_write,
	.proc_lseek = default_llseek,
};

static int __init fpu_section_init(void)
{
	return proc_create("fpu_section", 0200, NULL, &fpu_section_ops) ? 0 : -ENOMEM;
}
module_init(fpu_section_init);

MODULE_DESCRIPTION("A kernel FPU section with known values");
MODULE_LICENSE("GPL");
