// SPDX-License-Identifier: GPL-2.0

// That of std::hint is newer than Debian 12's compiler.
fn black_box<T>(x: T) -> T {
    let copy = unsafe { std::ptr::read_volatile(&x) };
    std::mem::forget(x);
    copy
}

pub struct Rgb { r: f32, g: f32, b: f32 }

#[inline(never)] #[no_mangle]
pub fn luma(c: Rgb, gain: f32) -> f32 { (c.r + 2.0 * c.g + c.b) * gain }

#[inline(never)] #[no_mangle]
pub fn pair(v: [f32; 2], k: f32) -> f32 { v[0] * k + v[1] }

#[inline(never)] #[no_mangle]
pub fn grey(level: f32) -> Rgb { Rgb { r: level, g: level * 2.0, b: level * 4.0 } }

#[inline(never)] #[no_mangle]
pub fn checked(x: f64) -> f64 { if x < 0.0 { panic!("negative") } x * 2.0 }

pub struct Point { x: f64, y: f64 }

#[inline(never)]
pub fn norm(p: &Point) -> f64 { p.x.hypot(p.y) }

static mut LIMIT: i64 = 22;

#[inline(never)]
pub fn boxed(b: &Box<[i64; 3]>) -> i64 {
    static mut LIMIT: i64 = 33;
    unsafe { LIMIT += black_box(b)[1]; LIMIT }
}

#[inline(never)]
fn zeroed(n: i64, mut sum: i64) -> i64 {
    let old = sum;
    sum = 0;
    for _ in 0..n { sum += black_box(1); }
    sum + old
}

fn main() {
    black_box(zeroed(black_box(3), black_box(50)));
    unsafe { LIMIT += boxed(black_box(&Box::new([7, 8, 9]))); black_box(&LIMIT); }
    black_box(norm(black_box(&Point { x: 3.0, y: 4.0 })));
    black_box(luma(black_box(Rgb { r: 0.5, g: 0.25, b: 0.125 }), black_box(3.0)));
    black_box(pair(black_box([1.5, 2.5]), black_box(4.0)));
    black_box(grey(black_box(1.5)));
    for x in [1.5, -1.0, 2.5] {
        println!("{:?}", std::panic::catch_unwind(|| checked(black_box(x))).ok());
    }
}
