// SPDX-License-Identifier: GPL-2.0
// The JVM sets MXCSR in generated code, and needs SIGFPE for integer division.
class Divide {
	public static void main(String[] args) {
		System.out.println(42.0 / args.length);
		try {
			System.out.println(42 / args.length);
		} catch (ArithmeticException e) {
			System.out.println(e.getMessage());
		}
	}
}
