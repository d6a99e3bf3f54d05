// SPDX-License-Identifier: GPL-2.0

// std::hint::black_box() is newer than Debian 12's compiler.
fn hide<T: Copy>(x: T) -> T { unsafe { std::ptr::read_volatile(&x) } }

struct Circle { r: f64 }
struct Square { side: f64 }

trait Shape { fn area(&self, k: f64) -> f64; }

impl Shape for Circle {
    #[inline(never)]
    fn area(&self, k: f64) -> f64 { self.r * self.r * k }
}

impl Shape for Square {
    #[inline(never)]
    fn area(&self, k: f64) -> f64 { self.side * self.side + k }
}

impl Circle {
    #[inline(never)]
    fn grow(&self, k: f64) -> f64 { self.r * k }
}

fn main() {
    hide(hide(&Circle { r: 2.0 }).area(hide(3.0)));
    hide(hide(&Square { side: 4.0 }).area(hide(5.0)));
    hide(hide(&Circle { r: 2.0 }).grow(hide(6.0)));
}
