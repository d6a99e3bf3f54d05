// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include <unistd.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/kernel.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>

#include "filter.h"
#include "task.h"

/* A call stops if its argument @arg, of which the filter sees the low half, passes the test. */
static const struct rule {
	enum trap_syscall nr;
	enum { ALWAYS, IF_EQUAL, IF_ANY_BIT } test;
	unsigned int arg, value;
} rules[] = {
	/* The mask and the handlers of SIGFPE and SIGTRAP */
	{ NR_RT_SIGPROCMASK,	IF_ANY_BIT, 1, ~0U },
	{ NR_RT_SIGRETURN,	ALWAYS, 0, 0 },
	{ NR_RT_SIGACTION,	IF_EQUAL, 0, SIGFPE },
	{ NR_RT_SIGACTION,	IF_EQUAL, 0, SIGTRAP },
	/* New code */
	{ NR_MMAP,		IF_ANY_BIT, 2, PROT_EXEC },
	{ NR_MPROTECT,		IF_ANY_BIT, 2, PROT_EXEC },
	{ NR_PKEY_MPROTECT,	IF_ANY_BIT, 2, PROT_EXEC },
	{ NR_SHMAT,		IF_ANY_BIT, 2, SHM_EXEC },
	{ NR_EXECVE,		ALWAYS, 0, 0 },
	{ NR_EXECVEAT,		ALWAYS, 0, 0 },
	/* Calls with a timeout. epoll_wait() is too frequent to be stopped. */
	{ NR_RT_SIGTIMEDWAIT,	IF_ANY_BIT, 2, ~0U },
	{ NR_SEMTIMEDOP,	IF_ANY_BIT, 3, ~0U },
	{ NR_IO_GETEVENTS,	IF_ANY_BIT, 4, ~0U },
	{ NR_IO_PGETEVENTS,	IF_ANY_BIT, 4, ~0U },
	{ NR_KILL,		IF_ANY_BIT, 1, ~0U },
	/* Calls after which the tracer may be unable to inject calls or to open the memory */
	{ NR_SECCOMP,		ALWAYS, 0, 0 },
	{ NR_PRCTL,		IF_EQUAL, 0, PR_SET_SECCOMP },
	{ NR_PRCTL,		IF_EQUAL, 0, PR_SET_DUMPABLE },
	{ NR_SETUID, ALWAYS, 0, 0 }, { NR_SETREUID, ALWAYS, 0, 0 }, { NR_SETRESUID, ALWAYS, 0, 0 },
	{ NR_SETGID, ALWAYS, 0, 0 }, { NR_SETREGID, ALWAYS, 0, 0 }, { NR_SETRESGID, ALWAYS, 0, 0 },
	{ NR_SETFSUID, ALWAYS, 0, 0 }, { NR_SETFSGID, ALWAYS, 0, 0 },
};

#define MAX_RULE_SIZE	5

#define LOAD(offset)		((struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset))
#define RETURN(action)		((struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action))
/* Go on if the test holds, and else skip @count instructions. */
#define UNLESS(test, value, count) \
	((struct sock_filter)BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, count))

static struct sock_filter *add_rule(struct sock_filter *code, const struct rule *rule)
{
	*code++ = LOAD(offsetof(struct seccomp_data, nr));
	*code++ = UNLESS(BPF_JEQ, rule->nr, rule->test == ALWAYS ? 1 : 3);
	if (rule->test != ALWAYS) {
		*code++ = LOAD(offsetof(struct seccomp_data, args) + rule->arg * sizeof(u64));
		*code++ = UNLESS(rule->test == IF_EQUAL ? BPF_JEQ : BPF_JSET, rule->value, 1);
	}
	*code++ = RETURN(SECCOMP_RET_TRACE | TRAP_FILTER_TAG);
	return code;
}

void trap_filter__install(void)
{
	struct sock_filter code[3 + MAX_RULE_SIZE * ARRAY_SIZE(rules)], *end = code + 2;
	struct sock_fprog filter = { .filter = code };

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		end = add_rule(end, &rules[i]);
	code[0] = LOAD(offsetof(struct seccomp_data, arch));
	code[1] = UNLESS(BPF_JEQ, AUDIT_ARCH_X86_64, end - (code + 2));
	*end++ = RETURN(SECCOMP_RET_ALLOW);
	filter.len = end - code;

	/*
	 * An ordinary user needs this for a filter. Under ptrace, set-user-ID gains nothing anyway.
	 */
	if (geteuid())
		prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	syscall(NR_SECCOMP, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);
}
