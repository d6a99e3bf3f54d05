// SPDX-License-Identifier: GPL-2.0
//! A function in a module, with a loop of its own around one that it has inlined.

mod phys {
    #[inline(always)]
    fn smooth(values: &mut [f64]) {
        let mut i = 1;
        while i < values.len() { /* inlined */
            values[i] = values[i - 1] / 3.0 + 1.0;
            i += 1;
        }
    }

    #[inline(never)]
    pub fn step(values: &mut [f64]) {
        let mut round = 0;
        while round < values.len() { /* outer */
            smooth(values);
            round += 1;
        }
    }
}

fn main() {
    let mut values = vec![1.0; 6000 + std::env::args().count()];
    phys::step(&mut values);
    std::process::exit((values[99] < 0.0) as i32);
}
