// SPDX-License-Identifier: GPL-2.0
// Floats, a long array, a thread and a lambda. The program is killed instead of ending.
public class Second {
    static float total(float[] a) {
        float s = 0;
        for (float x : a) // sum
            s += x;
        return s;
    }

    static void scale(float[] a, float by) {
        for (int i = 0; i < a.length; i++) // vec
            a[i] *= by;
    }

    public static void main(String[] args) throws Exception {
        float[] a = new float[100000];
        Thread worker = new Thread(() -> {
            for (int i = 0; i < 8000; i++)
                a[0] = total(a);
        });

        worker.start();
        worker.join();
        for (int i = 0; i < 80000; i++)
            scale(a, i);
        new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor();
    }
}
