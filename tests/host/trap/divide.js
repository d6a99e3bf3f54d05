// SPDX-License-Identifier: GPL-2.0
// As divide.c, in generated code. It needs node --allow-natives-syntax.
const [form, ...bits] = process.argv.slice(2);

// (module (memory (export "m") 1) (func (export "f")
//   (v128.store (i32.const 0) (f64x2.div (v128.load (i32.const 0)) (v128.load (i32.const 16))))))
const wasm = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(
	'0061736d01000000' + '010401600000' + '03020100' + '0503010001' + '070902016d020001660000' +
	'0a19011700' + '4100' + '4100fd000400' + '4110fd000400' + 'fdf301' + 'fd0b0400' + '0b', 'hex')));
const numbers = new Float64Array(wasm.exports.m.buffer);

function scalar(x) {
	x[4] = x[1] / x[3];
}

numbers.set([6, 1.5, 3, 3.5]);
%PrepareFunctionForOptimization(scalar);
scalar(numbers);
%OptimizeFunctionOnNextCall(scalar);
scalar(numbers);

const words = new BigUint64Array(numbers.buffer);
[words[1], words[3]] = bits.map(BigInt);
form == 'scalar' ? scalar(numbers) : wasm.exports.f();
