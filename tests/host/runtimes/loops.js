// SPDX-License-Identifier: GPL-2.0
function scal(a) {
  let s = 0;
  for (let i = 0; i < a.length; i++) // scal
    s = s * 0.5 + a[i];
  return s;
}

function bad(x, y) {
  return x / y; // bad
}

// V8 does not vectorise JavaScript, so this is a module of WebAssembly, whose function squares
// 2,000 doubles with f64x2.mul.
const body = [1, 1, 0x7f, 3, 0x40, 0x20, 0, 0x20, 0, 0xfd, 0, 4, 0, 0x20, 0, 0xfd, 0, 4, 0, 0xfd,
  0xf2, 1, 0xfd, 0x0b, 4, 0, 0x20, 0, 0x41, 16, 0x6a, 0x22, 0, 0x41, 0x80, 0xfd, 0, 0x48, 0x0d, 0,
  0x0b, 0x0b];
const wasm = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 0x60, 0, 0, 3, 2, 1, 0, 5, 3, 1,
  0, 1, 7, 7, 1, 3, 118, 101, 99, 0, 0, 10, body.length + 2, 1, body.length, ...body]);
const vec = new WebAssembly.Instance(new WebAssembly.Module(wasm)).exports.vec;

const a = new Float64Array(2000).fill(1), interpreted = bad(a[0] - 1, a[1] - 1);
let s = 0;
for (let i = 0; i < 600000; i++)
  vec();
for (let i = 0; i < 80000; i++)
  s += scal(a);
for (let i = 5000000; i >= 0; i--)
  s += bad(i * 0.5, i * 0.25); // call
console.log(interpreted, s);
