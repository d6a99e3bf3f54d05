// SPDX-License-Identifier: GPL-2.0
function smooth(values) {
	let sum = 0;
	for (let i = 0; i < values.length; i++)
		sum = sum / 3 + values[i];
	return sum;
}

const values = new Float64Array(1000).fill(1.5);
while (process.cpuUsage().user < 600000) {
	for (let round = 0; round < 1000; round++)
		smooth(values);
}
