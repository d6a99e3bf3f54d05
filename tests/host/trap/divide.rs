// SPDX-License-Identifier: GPL-2.0
// As divide.c
#[inline(never)]
fn scalar(a: &mut [f64], b: &[f64]) {
    a[1] /= b[1]; // scalar
}

#[inline(never)]
fn vector(a: &mut [f64], b: &[f64]) {
    for (x, y) in a.iter_mut().zip(b) {
        *x /= y; // vector
    }
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let (mut a, mut b) = (vec![6.0; 16 * args.len()], vec![3.0; 16 * args.len()]);
    a[1] = f64::from_bits(args[2].parse().unwrap());
    b[1] = f64::from_bits(args[3].parse().unwrap());
    (if args[1] == "scalar" { scalar } else { vector })(&mut a, &b);
    println!("{}", a[1].to_bits());
}
