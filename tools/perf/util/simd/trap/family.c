// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <sys/ptrace.h>

#include "../../debug.h"
#include "../jit/process.h"
#include "calls.h"
#include "family.h"

/* The last task that was killed within a call that makes a child, and its process */
static struct trap_task lost_parent;
static struct trap_process lost_process;

/* The program dies with the tracer, so say why. */
static void *or_die(void *memory)
{
	if (!memory) {
		pr_err("perf simd trap: out of memory.\n");
		abort();
	}
	return memory;
}

struct trap_task *trap_family__get(struct trap_run *run, pid_t tid)
{
	struct trap_task *task = or_die(simd_table__get(&run->tasks, tid, sizeof(*task)));

	if (!task->tid) {
		task->tid = tid;
		task->awaited_call = NR_NONE;
	}
	return task;
}

static void join(struct trap_task *task, struct trap_process *process)
{
	task->process = process;
	list_add_tail(&task->sibling, &process->threads);
}

static void start_process(struct trap_task *task, const struct trap_process *model,
			  struct trap_space *space)
{
	struct trap_process *process = or_die(memdup(model, sizeof(*model)));

	process->pid = task->tid;
	process->space = or_die(space);
	process->is_stopping = false;
	INIT_LIST_HEAD(&process->threads);
	join(task, process);
}

void trap_family__add_first(struct trap_run *run, pid_t pid)
{
	start_process(trap_family__get(run, pid), &(struct trap_process) { .pid = pid },
		      trap_space__new());
}

static void inherit(struct trap_task *child, const struct trap_task *parent, bool shares_memory)
{
	struct trap_space *space = parent->process->space;

	child->claimed = parent->claimed;
	child->unmasked = parent->unmasked;
	child->paused = parent->paused;
	child->doubted = parent->doubted;
	child->flags = parent->flags;
	child->blocked = parent->blocked;
	if (parent != &lost_parent && !tgkill(parent->process->pid, child->tid, 0)) {
		join(child, parent->process);
		return;
	}

	if (shares_memory)
		space->users++;
	else
		space = trap_space__copy(space);
	start_process(child, parent->process, space);
	if (!shares_memory && parent->process->space->jit)
		space->jit = jit_process__fork(parent->process->space->jit, child->tid);
	child->is_new_process = true;
}

static bool asks_for_shared_memory(struct trap_task *parent)
{
	struct user_regs_struct regs;
	u64 flags = 0;

	if (!trap_task__get_regs(parent, &regs))
		return false;

	if (regs.orig_rax == NR_CLONE)
		flags = regs.rdi;
	else if (regs.orig_rax == NR_CLONE3)
		trap_task__read(parent, regs.rdi, &flags, sizeof(flags));
	return regs.orig_rax == NR_VFORK || (flags & CLONE_VM);
}

struct trap_task *trap_family__add_child(struct trap_run *run, struct trap_task *parent)
{
	struct trap_task *child;
	unsigned long tid;

	/* A child that was killed at once may have been reaped already. */
	if (ptrace(PTRACE_GETEVENTMSG, parent->tid, 0L, &tid) || (kill(tid, 0) && errno == ESRCH))
		return NULL;

	child = trap_family__get(run, tid);
	if (child->process)
		return NULL;

	inherit(child, parent, asks_for_shared_memory(parent));
	return child;
}

bool trap_family__adopt(struct trap_run *run, struct trap_task *task)
{
	struct trap_status status;

	/* A new thread dies with its process, so only a new process can be left behind. */
	if (!lost_parent.process || tgkill(task->tid, task->tid, 0))
		return false;

	status = trap_status__of(task->tid);
	if (!status.state || simd_table__find(&run->tasks, status.parent))
		return false;

	inherit(task, &lost_parent, /*shares_memory=*/false);
	return true;
}

void trap_family__exec(struct trap_run *run, struct trap_task *task)
{
	struct trap_process *process = task->process;
	u64 ignored = trap_status__of(task->tid).ignored;
	unsigned long former;

	/* If another thread than the leader has made the exec, it has taken the leader's ID. */
	if (!ptrace(PTRACE_GETEVENTMSG, task->tid, 0L, &former) && (pid_t)former != task->tid)
		trap_family__remove(run, former);

	trap_call__forget(task);
	task->awaited_call = NR_NONE;
	task->is_entering_handler = false;
	task->unmasked = 0;

	trap_space__put(process->space);
	process->space = or_die(trap_space__new());
	process->knows_rank = false;
	process->actions[0] = (struct trap_action) { .handler = !!(ignored & signal_bit(SIGFPE)) };
	process->actions[1] = (struct trap_action) { .handler = !!(ignored & signal_bit(SIGTRAP)) };
}

/* Keep what a child needs, in case the task has made one and was killed before it could say so. */
static void keep_for_orphan(struct trap_task *task)
{
	if (lost_parent.process)
		trap_space__put(lost_process.space);

	lost_process = *task->process;
	lost_process.space->users++;
	lost_parent = *task;
	lost_parent.process = &lost_process;
}

void trap_family__remove(struct trap_run *run, pid_t tid)
{
	struct trap_task *task = simd_table__find(&run->tasks, tid);
	struct trap_process *process = task ? task->process : NULL;

	if (process) {
		trap_call__forget(task);
		if (!task->has_ended_calmly)
			keep_for_orphan(task);
		list_del(&task->sibling);
		if (list_empty(&process->threads)) {
			/* The space may be kept for an orphan, but node's logs must go now. */
			if (process->space->jit && process->space->jit->memory.pid == process->pid)
				jit_process__end(process->space->jit);
			trap_space__put(process->space);
			free(process);
		}
	}
	simd_table__remove(&run->tasks, tid);
}
