/* SPDX-License-Identifier: GPL-2.0 */
void decay(float *values, int n);
