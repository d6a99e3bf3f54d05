// SPDX-License-Identifier: GPL-2.0
/*
 * perf puts "--require THIS_FILE --perf-prof" in front of NODE_OPTIONS, so node runs this before
 * the program, and again in each worker. util/jit-room.h explains the other variables.
 */
'use strict';

const env = process.env;
const perfsOptions = /--require ("[^"]*|\S*)\/perf-node\.cjs"? --perf-prof ?/;
const found = perfsOptions.exec(env.NODE_OPTIONS);

if (found) {
	/*
	 * Restore the environment, as the options may harm a child process. A blank follows them
	 * if the user has set the variable, even to nothing.
	 */
	if (found[0] === env.NODE_OPTIONS && !found[0].endsWith(' '))
		delete env.NODE_OPTIONS;
	else
		env.NODE_OPTIONS = env.NODE_OPTIONS.replace(perfsOptions, '');
	/* perf has hidden the user's own variable under this name. */
	delete env._ODE_OPTIONS;
	env.PERF_JIT_ROOM = '.'.repeat(2048);

	/*
	 * --perf-prof makes each worker open a log in the current folder. If it cannot, V8 prints
	 * that log to standard output. The jitdump needs no log.
	 */
	require('v8').setFlagsFromString('--no-log');
}
delete require.cache[__filename];
