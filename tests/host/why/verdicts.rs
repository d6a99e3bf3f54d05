// SPDX-License-Identifier: GPL-2.0
//! The loops of verdicts.c that safe Rust has, on the arrays of data.h. Their counting is all in
//! the iterators of the standard library.

const SIZE: usize = 2128;

extern "C" {
    static fa: [f32; SIZE];
    static fb: [f32; SIZE];
    static mut fout: [f32; SIZE];
    static da: [f64; SIZE];
    static mut dout: [f64; SIZE];
    static text: [u8; SIZE];
}

#[no_mangle]
pub unsafe extern "C" fn ordered(n: usize) -> f64 {
    fa[..n].iter().zip(&fb[..n]).map(|(a, b)| a * b).sum::<f32>() as f64 /* ordered */
}

#[no_mangle]
pub unsafe extern "C" fn pull(n: usize) -> f64 {
    let (mut fx, mut fy, mut fz) = (0.0, 0.0, 0.0);
    for b in da[4..n].chunks_exact(4) { /* pull */
        let (dx, dy, dz) = (b[0] - da[0], b[1] - da[1], b[2] - da[2]);
        let r2 = dx * dx + dy * dy + dz * dz + 1.0;
        let w = b[3] / (r2 * r2.sqrt());
        fx += w * dx;
        fy += w * dy;
        fz += w * dz;
    }
    dout[..3].copy_from_slice(&[fx, fy, fz]);
    fx
}

#[no_mangle]
pub unsafe extern "C" fn calls(n: usize) -> f64 {
    for (out, value) in dout[..n].iter_mut().zip(&da[..n]) { *out = value.exp() } /* calls */
    dout[0]
}

#[no_mangle]
pub unsafe extern "C" fn bytes(n: usize) -> f64 {
    text[..n].iter().fold(0u32, |hash, &byte| hash * 31 + byte as u32) as f64 /* bytes */
}

#[no_mangle]
pub unsafe extern "C" fn zipped(n: usize) -> f64 {
    fout[..n].iter_mut().zip(&fa[..n]).for_each(|(out, a)| *out = a * 0.5 + 1.0); /* zipped */
    fout[0] as f64
}
