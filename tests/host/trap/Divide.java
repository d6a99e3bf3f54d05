// SPDX-License-Identifier: GPL-2.0
// The JVM sets MXCSR in generated code, and needs SIGFPE for integer division.
class Divide {
	public static void main(String[] args) {
		double sum = 0;

		System.out.println(42.0 / args.length);
		// Long enough for the JVM to compile this method
		for (int i = 0; i < 1000000000; i++)
			sum++;
		System.out.println(sum / args.length);
		try {
			System.out.println(42 / args.length);
		} catch (ArithmeticException e) {
			System.out.println(e.getMessage());
		}
	}
}
