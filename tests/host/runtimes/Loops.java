// SPDX-License-Identifier: GPL-2.0
public class Loops {
    static void vec(double[] a, double[] b) {
        for (int i = 0; i < a.length; i++) // vec
            a[i] = a[i] * 0.5 + b[i];
    }

    static double scal(double[] a) {
        double s = 0;
        for (int i = 0; i < a.length; i++) // scal
            s = s * 0.5 + a[i];
        return s;
    }

    static double bad(double x, double y) {
        return x / y; // bad
    }

    public static void main(String[] args) {
        double[] a = new double[2000], b = new double[2000];
        double s = 0, interpreted = bad(args.length, args.length);

        java.util.Arrays.fill(a, 1);
        java.util.Arrays.fill(b, 1);
        for (int i = 0; i < 1000000; i++)
            vec(a, b);
        for (int i = 0; i < 80000; i++)
            s += scal(a);
        for (int i = 20000000; i >= 0; i--)
            s += bad(i, i); // call
        System.out.println(interpreted + " " + s);
    }
}
