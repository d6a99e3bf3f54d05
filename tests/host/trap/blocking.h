/* SPDX-License-Identifier: GPL-2.0 */
/* System calls that block for long, while another thread sends signals to their caller. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/futex.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define CHUNK			65536

enum transfer { WRITE, WRITEV, SEND, SENDMSG, RECV, RECVMSG, READ_ZERO, GETRANDOM };

static const char * const transfers[] = {
	"write", "writev", "send", "sendmsg", "recv", "recvmsg", "read_zero", "getrandom"
};

enum wait { NANOSLEEP, POLL, SELECT, FUTEX, EPOLL, SIGTIMEDWAIT, SOCKET, SEMTIMEDOP, GETEVENTS };

static const char * const waits[] = {
	"nanosleep", "poll", "select", "futex", "epoll_wait", "sigtimedwait", "socket",
	"semtimedop", "io_getevents"
};

struct call {
	int signal;		/* The signal that is sent during the call, or 0. */
	bool to_process;	/* The signal goes to the process instead of the calling thread. */
	bool stalled;		/* The peer moves no data until the call has returned. */
	long size;		/* The bytes to move, or the milliseconds to wait. */

	long result;
	int error;
	long intact;		/* The bytes that arrived with the right value at their offset. */
	long milliseconds;

	pid_t caller;
	int peer_fd;
	unsigned char *data;
	volatile bool returned;
};

/* The period is a prime, so that bytes which are sent twice or left out do not match. */
static unsigned char byte_at(long offset)
{
	return 1 + offset % 251;
}

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

/* The signals end after three seconds, so that a timeout which each of them restarts ends too. */
static void *send_signals(void *argument)
{
	struct call *call = argument;

	for (long end = now() + 3000; call->signal && !call->returned && now() < end;) {
		usleep(2000);
		if (call->to_process)
			kill(getpid(), call->signal);
		else
			tgkill(getpid(), call->caller, call->signal);
	}
	return NULL;
}

static void dawdle(struct call *call)
{
	do
		usleep(1000);
	while (call->stalled && !call->returned);
}

static void *read_slowly(void *argument)
{
	struct call *call = argument;
	unsigned char chunk[CHUNK];
	long offset = 0, got;

	/* A forked child may hold the other end open, so the reader cannot wait for its end. */
	fcntl(call->peer_fd, F_SETFL, O_NONBLOCK);
	for (bool last = false; !last;) {
		dawdle(call);
		last = call->returned;
		got = read(call->peer_fd, chunk, CHUNK);
		for (long i = 0; i < got; i++)
			call->intact += chunk[i] == byte_at(offset++);
		last &= got <= 0;
	}
	return NULL;
}

static void *write_slowly(void *argument)
{
	struct call *call = argument;

	for (long offset = 0; offset < call->size && !call->returned; dawdle(call)) {
		long left = call->size - offset;
		long sent = send(call->peer_fd, call->data + offset, left < CHUNK ? left : CHUNK,
				 MSG_DONTWAIT);

		if (sent > 0)
			offset += sent;
	}
	return NULL;
}

static pthread_t begin_call(struct call *call)
{
	pthread_t sender;

	call->caller = gettid();
	pthread_create(&sender, NULL, send_signals, call);
	call->milliseconds = now();
	return sender;
}

static void end_call(struct call *call, pthread_t sender, long result)
{
	call->error = result < 0 ? errno : 0;
	call->result = result;
	call->milliseconds = now() - call->milliseconds;
	call->returned = true;
	pthread_join(sender, NULL);
}

static long move_bytes(enum transfer kind, int fd, unsigned char *data, long size)
{
	struct iovec parts[] = {
		{ data, 1000 }, { data, 0 }, { data + 1000, size / 2 - 1000 },
		{ data + size / 2, size - size / 2 }
	};
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) };
	long result;

	switch (kind) {
	case WRITE:
		return write(fd, data, size);
	case SEND:
		return send(fd, data, size, 0);
	case RECV:
		return recv(fd, data, size, MSG_WAITALL);
	case READ_ZERO:
		return read(fd, data, size);
	case GETRANDOM:
		return getrandom(data, size, 0);
	case WRITEV:
		result = writev(fd, parts, ARRAY_SIZE(parts));
		break;
	case SENDMSG:
		result = sendmsg(fd, &message, 0);
		break;
	default:
		result = recvmsg(fd, &message, MSG_WAITALL);
	}

	/* A tracer that finishes the call must leave the program's vector as it was. */
	if (message.msg_iov != parts || message.msg_iovlen != ARRAY_SIZE(parts) ||
	    parts[0].iov_len != 1000 || parts[2].iov_base != data + 1000 ||
	    parts[2].iov_len != size / 2 - 1000 || parts[3].iov_base != data + size / 2 ||
	    parts[3].iov_len != size - size / 2)
		abort();
	return result;
}

/* Move call->size bytes with one system call. */
static void transfer(enum transfer kind, struct call *call)
{
	bool sends = kind < RECV, has_peer = kind < READ_ZERO;
	unsigned char *buffer = calloc(1, call->size);
	int fds[2] = { -1, -1 };
	pthread_t peer, sender;

	if (kind < SEND)
		pipe2(fds, O_CLOEXEC);
	else if (has_peer)
		socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds);
	else
		fds[1] = open("/dev/zero", O_RDONLY | O_CLOEXEC);
	call->peer_fd = fds[0];
	call->data = malloc(call->size);
	for (long i = 0; has_peer && i < call->size; i++)
		call->data[i] = byte_at(i);
	if (has_peer)
		pthread_create(&peer, NULL, sends ? read_slowly : write_slowly, call);

	sender = begin_call(call);
	end_call(call, sender, move_bytes(kind, fds[1], sends ? call->data : buffer, call->size));

	if (has_peer)
		pthread_join(peer, NULL);
	else
		call->intact = call->result;
	for (long i = 0; has_peer && !sends && i < call->result; i++)
		call->intact += buffer[i] == byte_at(i);
	close(fds[0]);
	close(fds[1]);
	free(call->data);
	free(buffer);
}

/* Wait call->size milliseconds, which is less than a second, for an event that never comes. */
static void time_out(enum wait kind, struct call *call)
{
	struct timespec time = { .tv_nsec = call->size * 1000000 };
	struct timeval interval = { .tv_usec = call->size * 1000 };
	int semaphore = kind == SEMTIMEDOP ? semget(IPC_PRIVATE, 1, 0600) : -1;
	int epoll = epoll_create1(EPOLL_CLOEXEC), fds[2], word = 0;
	struct sembuf down = { .sem_op = -1 };
	aio_context_t context = 0;
	struct epoll_event ready;
	struct io_event event;
	pthread_t sender;
	sigset_t none;
	long result;

	sigemptyset(&none);
	socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds);
	setsockopt(fds[0], SOL_SOCKET, SO_RCVTIMEO, &interval, sizeof(interval));
	if (kind == GETEVENTS)
		syscall(SYS_io_setup, 1, &context);

	sender = begin_call(call);
	switch (kind) {
	case NANOSLEEP:
		result = nanosleep(&time, NULL);
		break;
	case POLL:
		result = poll(NULL, 0, call->size);
		break;
	case SELECT:
		result = select(0, NULL, NULL, NULL, &interval);
		break;
	case FUTEX:
		result = syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &time);
		break;
	case EPOLL:
		result = epoll_wait(epoll, &ready, 1, call->size);
		break;
	case SIGTIMEDWAIT:
		result = sigtimedwait(&none, NULL, &time);
		break;
	case SOCKET:
		result = recv(fds[0], &word, 1, 0);
		break;
	case SEMTIMEDOP:
		result = semtimedop(semaphore, &down, 1, &time);
		break;
	default:
		result = syscall(SYS_io_getevents, context, 1, 1, &event, &time);
	}
	end_call(call, sender, result);

	/* A tracer that shortens the timeout must leave the program's copy as it was. */
	if (time.tv_sec || time.tv_nsec != call->size * 1000000)
		abort();
	if (kind == SEMTIMEDOP)
		semctl(semaphore, 0, IPC_RMID);
	if (kind == GETEVENTS)
		syscall(SYS_io_destroy, context);
	close(epoll);
	close(fds[0]);
	close(fds[1]);
}
