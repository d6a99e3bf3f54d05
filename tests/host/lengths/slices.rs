// SPDX-License-Identifier: GPL-2.0
//! Iterators, and indices with bounds checks. kernel.h tells what a kernel does.
use std::mem::size_of;
use std::slice::from_raw_parts_mut;

/// The slices are longer than the loop, so a bounds check has another bound than the loop has.
macro_rules! kernel {
    ($name:ident, $type:ty, |$out:ident, $input:ident, $n:ident, $step:ident| $body:block) => {
        #[no_mangle]
        #[allow(unused_variables)]
        pub unsafe extern "C" fn $name(out: *mut $type, input: *mut $type, n: usize, step: usize)
                                       -> usize {
            #[inline(always)]
            fn body($out: &mut [$type], $input: &mut [$type], $n: usize, $step: usize) $body

            let room = 4 * n * step;
            body(from_raw_parts_mut(out, room), from_raw_parts_mut(input, room), n, step);
            step * size_of::<$type>()
        }
    };
}

kernel!(zipped, f32, |out, input, n, step| {
    for (to, from) in out[..n].iter_mut().zip(input.iter()) {
        *to = from * 3.0;
    }
});

kernel!(indexed, f64, |out, input, n, step| {
    for i in 0..n {
        out[i] += input[i];
    }
});

kernel!(summed, f64, |out, input, n, step| {
    out[0] = input[..n].iter().sum();
});

kernel!(backwards, i32, |out, input, n, step| {
    out[..n].iter_mut().rev().for_each(|value| *value = value.wrapping_add(3));
});

kernel!(strided_indices, f32, |out, input, n, step| {
    for i in 0..n {
        out[i * step] += 1.0;
    }
});

kernel!(early_position, i32, |out, input, n, step| {
    input[n - 1] = 7;
    out[0] = input.iter().position(|&value| value == 7).unwrap_or(0) as i32;
});
