// SPDX-License-Identifier: GPL-2.0
// A worker thread, and a function that is compiled anew for another type. The program is killed.
const { Worker, isMainThread } = require('worker_threads');

function total(a) {
  let s = 0;
  for (let i = 0; i < a.length; i++) // sum
    s += a[i];
  return s;
}

if (isMainThread) {
  new Worker(__filename).on('exit', () => process.kill(process.pid, 'SIGKILL'));
} else {
  for (const a of [new Float64Array(100000).fill(0.5), new Float32Array(100000).fill(0.5)]) {
    for (let i = 0; i < 3000; i++)
      a[0] = total(a) % 1;
  }
}
