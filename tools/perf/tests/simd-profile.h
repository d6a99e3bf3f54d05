/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The profile that the tests of perf simd's report start from. It has one loop, which adds up
 * doubles in their order. The doubles are TEST_STRIDE bytes apart.
 */
#ifndef __PERF_TESTS_SIMD_PROFILE_H
#define __PERF_TESTS_SIMD_PROFILE_H

#include "simd-program.h"
#include "simd/profile.h"

#define TEST_SAMPLES	100
#define TEST_ELEMENTS	1000
#define TEST_STRIDE	128

/* Return what @check says of the profile, whose only row is @row. */
int simd_profile_test__run(int (*check)(struct simd_profile *profile, struct simd_row *row));

#endif /* __PERF_TESTS_SIMD_PROFILE_H */
