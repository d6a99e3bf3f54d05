// SPDX-License-Identifier: GPL-2.0
/*
 * Any stop ends the system call that a thread is in. Under ptrace that includes a signal
 * which the program ignores, as the kernel no longer drops it.
 *
 * The kernel restarts most calls by itself, but not these:
 *
 * - One that has done a part of its work, such as a long write() to a pipe. It returns
 *   a short count. The tracer makes the thread call again for the rest, and adds up.
 * - One such as epoll_wait(), which fails with EINTR. The tracer makes the thread call
 *   again. That starts the timeout anew, so the tracer ends the call at the old deadline.
 *
 * Either way, the thread then gets its registers back as the first call has left them.
 */
#include <errno.h>
#include <stddef.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>

#include "../../time-utils.h"
#include "calls.h"

#define SYSCALL_INSN_SIZE	2
#define NEVER			(~0ULL)
/* The kernel's own errors for "restart this call", from ERESTARTSYS to ERESTART_RESTARTBLOCK */
#define FIRST_RESTART		512
#define LAST_RESTART		516
/* /dev/zero, /dev/urandom and the like */
#define MEMORY_DEVICES		1
#define IO_EVENT_SIZE		32
/* The most that one read() or write() transfers */
#define MAX_TRANSFER		0x7ffff000

static bool stat_fd(struct trap_task *task, int fd, struct stat *file)
{
	char path[48];

	scnprintf(path, sizeof(path), "/proc/%d/fd/%d", task->tid, fd);
	return !stat(path, file);
}

static bool get_socket_option(struct trap_task *task, int fd, int option, void *value,
			      socklen_t size)
{
	int process, socket;
	struct stat file;
	bool found;

	if (!stat_fd(task, fd, &file) || !S_ISSOCK(file.st_mode))
		return false;

	process = syscall(NR_PIDFD_OPEN, task->process->pid, 0);
	socket = syscall(NR_PIDFD_GETFD, process, fd, 0);
	found = !getsockopt(socket, SOL_SOCKET, option, value, &size);
	close(socket);
	close(process);
	return found;
}

static u64 socket_timeout(struct trap_task *task, int fd, int option)
{
	struct timeval time;

	if (!get_socket_option(task, fd, option, &time, sizeof(time)) ||
	    (!time.tv_sec && !time.tv_usec))
		return NEVER;
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

static u64 timespec_at(struct trap_task *task, u64 address)
{
	struct timespec time;

	if (!address || !trap_task__read(task, address, &time, sizeof(time)) ||
	    (u64)time.tv_sec > UINT32_MAX)
		return NEVER;
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static u64 io_uring_timeout(struct trap_task *task, const struct user_regs_struct *regs)
{
	/* IORING_ENTER_EXT_ARG, without IORING_ENTER_ABS_TIMER or IORING_ENTER_EXT_ARG_REG */
	const u64 wanted = 0x08, relevant = 0x68;
	/* Where struct io_uring_getevents_arg points to its timeout */
	const u64 timeout_offset = 16;
	u64 address;

	if ((regs->r10 & relevant) != wanted ||
	    !trap_task__read(task, regs->r8 + timeout_offset, &address, sizeof(address)))
		return NEVER;
	return timespec_at(task, address);
}

struct timeout {
	u64 nanoseconds;
	/* What the call returns when its time is up */
	long result;
	/* The seccomp filter stops this call as it begins, so the tracer knows when that was. */
	bool knows_start;
};

static struct timeout timeout_of(struct trap_task *task, const struct user_regs_struct *regs)
{
	switch (regs->orig_rax) {
	case NR_RT_SIGTIMEDWAIT:
		return (struct timeout) { timespec_at(task, regs->rdx), -EAGAIN, true };
	case NR_SEMTIMEDOP:
		return (struct timeout) { timespec_at(task, regs->r10), -EAGAIN, true };
	case NR_IO_GETEVENTS:
	case NR_IO_PGETEVENTS:
		return (struct timeout) { timespec_at(task, regs->r8), 0, true };
	case NR_EPOLL_WAIT:
	case NR_EPOLL_PWAIT:
		if ((int)regs->r10 < 0)
			return (struct timeout) { .nanoseconds = NEVER };
		return (struct timeout) { (u32)regs->r10 * NSEC_PER_MSEC, 0, false };
	case NR_EPOLL_PWAIT2:
		return (struct timeout) { timespec_at(task, regs->r10), 0, false };
	case NR_IO_URING_ENTER:
		return (struct timeout) { io_uring_timeout(task, regs), -ETIME, false };
	case NR_READ: case NR_READV: case NR_RECVFROM: case NR_RECVMSG: case NR_RECVMMSG:
	case NR_ACCEPT: case NR_ACCEPT4:
		return (struct timeout){ socket_timeout(task, regs->rdi, SO_RCVTIMEO), -EAGAIN,
					 false };
	case NR_WRITE: case NR_WRITEV: case NR_SENDTO: case NR_SENDMSG: case NR_SENDMMSG:
	case NR_SENDFILE:
		return (struct timeout){ socket_timeout(task, regs->rdi, SO_SNDTIMEO), -EAGAIN,
					 false };
	case NR_CONNECT:
		return (struct timeout) {
			socket_timeout(task, regs->rdi, SO_SNDTIMEO), -EINPROGRESS, false
		};
	default:
		return (struct timeout) { .nanoseconds = NEVER };
	}
}

/* A short count on a file means a full disk or a limit, and trying again could raise SIGXFSZ. */
static bool can_block_writer(struct trap_task *task, int fd)
{
	struct stat file;

	return stat_fd(task, fd, &file) &&
	       (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode) || S_ISCHR(file.st_mode));
}

/* From any other file, a short read is normal. */
static bool always_fills_reader(struct trap_task *task, int fd)
{
	const unsigned int kmsg = 11;
	struct stat file;

	return stat_fd(task, fd, &file) && S_ISCHR(file.st_mode) &&
	       major(file.st_rdev) == MEMORY_DEVICES && minor(file.st_rdev) != kmsg;
}

static bool is_stream(struct trap_task *task, int fd)
{
	int type;

	return get_socket_option(task, fd, SO_TYPE, &type, sizeof(type)) && type == SOCK_STREAM;
}

static bool waits_for_all(struct trap_task *task, int fd, u64 flags)
{
	return (flags & (MSG_WAITALL | MSG_PEEK | MSG_DONTWAIT)) == MSG_WAITALL &&
	       is_stream(task, fd);
}

/*
 * Find the buffer of the iovec array @vector in which the first @done bytes end. Make @regs the
 * system call @nr for the rest of that buffer.
 */
static bool rest_of_vector(struct trap_task *task, struct user_regs_struct *regs, u64 done,
			   u64 vector, u64 count, enum trap_syscall nr)
{
	struct iovec part;

	/* The program's own filter need not allow another call than the one that it has made. */
	if (task->process->is_sandboxed)
		return false;

	for (u64 i = 0; i < count; i++, done -= part.iov_len) {
		if (!trap_task__read(task, vector + i * sizeof(part), &part, sizeof(part)))
			break;
		if (done < part.iov_len) {
			regs->orig_rax = nr;
			regs->rsi = (u64)part.iov_base + done;
			regs->rdx = part.iov_len - done;
			return true;
		}
	}
	return false;
}

static bool rest_of_message(struct trap_task *task, struct user_regs_struct *regs, u64 done)
{
	bool sends = regs->orig_rax == NR_SENDMSG;
	struct msghdr message;

	/*
	 * sendmsg() has sent its control messages with the first part. recvmsg() may have more
	 * of them to come, which recvfrom() would lose.
	 */
	if (!trap_task__read(task, regs->rsi, &message, sizeof(message)) ||
	    (!sends && message.msg_control))
		return false;

	regs->r10 = regs->rdx | (sends ? MSG_NOSIGNAL : 0);
	regs->r8 = 0;
	regs->r9 = 0;
	return rest_of_vector(task, regs, done, (u64)message.msg_iov, message.msg_iovlen,
			      sends ? NR_SENDTO : NR_RECVFROM);
}

static bool rest_of_buffer(struct user_regs_struct *regs, u64 done)
{
	bool has_more = done < regs->rdx;

	regs->rsi += done;
	regs->rdx -= done;
	return has_more;
}

/* @regs are those of a call that has returned the count @done. Make them a call for the rest. */
static bool call_for_rest(struct trap_task *task, struct user_regs_struct *regs, u64 done)
{
	int fd = regs->rdi;

	if (done >= MAX_TRANSFER)
		return false;

	switch (regs->orig_rax) {
	case NR_WRITE:
		return rest_of_buffer(regs, done) && can_block_writer(task, fd);
	case NR_SENDTO:
		regs->r10 |= MSG_NOSIGNAL;
		return rest_of_buffer(regs, done) && !(regs->r10 & MSG_DONTWAIT);
	case NR_READ:
		return rest_of_buffer(regs, done) && always_fills_reader(task, fd);
	case NR_RECVFROM:
		return rest_of_buffer(regs, done) && waits_for_all(task, fd, regs->r10);
	case NR_WRITEV:
		return rest_of_vector(task, regs, done, regs->rsi, regs->rdx, NR_WRITE) &&
		       can_block_writer(task, fd);
	case NR_READV:
		return rest_of_vector(task, regs, done, regs->rsi, regs->rdx, NR_READ) &&
		       always_fills_reader(task, fd);
	case NR_SENDMSG:
		return !(regs->rdx & MSG_DONTWAIT) && rest_of_message(task, regs, done);
	case NR_RECVMSG:
		return waits_for_all(task, fd, regs->rdx) && rest_of_message(task, regs, done);
	case NR_SENDFILE:
		regs->r10 -= done;
		return (long)regs->r10 > 0 && is_stream(task, fd);
	case NR_GETRANDOM:
		regs->rdi += done;
		regs->rsi -= done;
		return (long)regs->rsi > 0;
	case NR_IO_GETEVENTS:
	case NR_IO_PGETEVENTS:
		regs->rsi -= done;
		regs->rdx -= done;
		regs->r10 += done * IO_EVENT_SIZE;
		return (long)regs->rsi > 0;
	default:
		return false;
	}
}

/*
 * Make the task repeat the system call in task->call.regs: all of it after EINTR, or the rest
 * of it after a short count. Return false if there is nothing to repeat.
 */
static bool call_again(struct trap_task *task)
{
	struct user_regs_struct regs = task->call.regs;
	long result = regs.rax;

	/* After EINTR, close() has closed its file all the same. */
	if (result == -EINTR ? regs.orig_rax == NR_CLOSE :
			       result <= 0 || !call_for_rest(task, &regs, result))
		return false;

	regs.rax = regs.orig_rax;
	regs.orig_rax = NR_NONE;
	regs.rip -= SYSCALL_INSN_SIZE;
	trap_task__set_regs(task, &regs);
	return true;
}

void trap_call__forget(struct trap_task *task)
{
	if (task->call.is_resumed)
		list_del_init(&task->call.node);
	task->call.is_resumed = false;
}

/* End the call. Clear its number, so that a later stop does not try to resume it. */
static void finish(struct trap_task *task)
{
	task->call.regs.orig_rax = NR_NONE;
	trap_task__set_regs(task, &task->call.regs);
	trap_call__forget(task);
}

void trap_call__resume(struct trap_run *run, struct trap_task *task)
{
	struct trap_call *call = &task->call;
	struct timeout timeout;

	if (call->is_resumed || task->process->is_32_bit ||
	    !trap_task__get_regs(task, &call->regs) || (long)call->regs.orig_rax < 0 ||
	    !call_again(task))
		return;

	call->is_resumed = true;
	call->deadline = NEVER;
	INIT_LIST_HEAD(&call->node);
	timeout = timeout_of(task, &call->regs);
	if (timeout.nanoseconds != NEVER) {
		call->deadline =
			(timeout.knows_start ? call->began : rdclock()) + timeout.nanoseconds;
		list_add(&call->node, &run->timed_calls);
	}
}

void trap_call__continue(struct trap_task *task, const struct user_regs_struct *regs)
{
	struct trap_call *call = &task->call;
	long result = regs->rax, done = max_t(long, call->regs.rax, 0);
	bool is_cut = result == -EINTR || (-result >= FIRST_RESTART && -result <= LAST_RESTART);

	/* An error after some success is not reported, as in the kernel's own loops. */
	if (!is_cut && (result > 0 || !done))
		call->regs.rax = done + result;

	if (rdclock() >= call->deadline) {
		if (is_cut && !done)
			call->regs.rax = timeout_of(task, &call->regs).result;
	} else if ((is_cut || result > 0) && call_again(task)) {
		return;
	}
	finish(task);
}

void trap_call__give_up(struct trap_task *task)
{
	struct user_regs_struct *regs = &task->call.regs;

	if (task->call.is_resumed ||
	    (!task->process->is_32_bit && trap_task__get_regs(task, regs) &&
	     (long)regs->orig_rax >= 0 && ((long)regs->rax > 0 || (long)regs->rax == -EINTR)))
		finish(task);
}

u64 trap_calls__expire(struct trap_run *run, u64 now)
{
	struct trap_task *task;
	u64 next = NEVER;

	list_for_each_entry(task, &run->timed_calls, call.node) {
		if (now < task->call.deadline)
			next = min(next, task->call.deadline);
		else if (!task->is_interrupted)
			trap_task__interrupt(task);
	}
	return next;
}
