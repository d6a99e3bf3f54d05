// SPDX-License-Identifier: GPL-2.0
// Run each argument in a shell, and then print the environment of a child process.
public class Show {
    public static void main(String[] lines) throws Exception {
        for (String line : lines)
            new ProcessBuilder("sh", "-c", line).start().waitFor();
        new ProcessBuilder("env").inheritIO().start().waitFor();
    }
}
