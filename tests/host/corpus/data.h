/* SPDX-License-Identifier: GPL-2.0 */
/* Inputs are between 0.5 and 1.5, or whole numbers from 1 to 100, and no kernel changes them. */
#include <math.h>
#include <stdint.h>

#define SIZE	4096
#define SIDE	64

#ifdef __cplusplus
#define KERNEL(name) extern "C" void name(int n)
#else
#define KERNEL(name) void name(int n)
#endif

extern float fa[SIZE], fb[SIZE], fout[SIZE];
extern double da[SIZE], db[SIZE], dout[SIZE];
extern int8_t ba[SIZE], bb[SIZE], bout[SIZE];
extern int16_t sa[SIZE], sb[SIZE], sout[SIZE];
extern int32_t ia[SIZE], ib[SIZE], iout[SIZE];
extern int64_t la[SIZE], lb[SIZE], lout[SIZE];
