/* SPDX-License-Identifier: GPL-2.0 */
double ratio(double a, double b);
