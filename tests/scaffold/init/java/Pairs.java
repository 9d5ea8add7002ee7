package lib;

import java.io.*;
import java.nio.file.*;
import java.util.List;

public class Pairs {
    public static class BadPair extends RuntimeException {}

    /**
     * Counts the pairs. Its bug is to read past a backslash at the end.
     *
     * @throws ArithmeticException if a value divides by zero
     */
    public static int parse(String text) {
        int pairs = 0, value = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '=' && i == 0) throw new BadPair();
            else if (c == '\\') value += text.charAt(++i);
            else if (c == '/' && i + 1 < text.length()) value /= text.charAt(++i) - '0';
            else if (c == ';') pairs++;
            else if (c >= '0' && c <= '9') value = 10 * value + c - '0';
            else if (c >= 'a' && c <= 'z') value = 0;
            else if (c < ' ') break;
        }
        return value < 0 ? 0 : pairs;
    }

    /** Only the flow of its argument shows that this takes a file's name. */
    public static int load(String which) throws IOException {
        return parse(contents(new StringBuilder("/etc/").append(which.trim()).toString()));
    }

    private static String contents(String s) throws IOException {
        return new String(Files.readAllBytes(Paths.get(s)));
    }

    /** It reads nothing until it is asked to. */
    public static class Records {
        private final InputStream in;

        public Records(InputStream in) {
            this.in = in;
        }

        public int readAll() throws IOException {
            int sum = 0;
            for (int b; (b = in.read()) != -1; ) {
                if (b < 16) sum += in.read();
                else if (b < 48) sum -= b;
                else if (b < 80) sum ^= b;
                else if (b < 120) sum <<= 1;
                else if (b < 160) sum >>= 1;
                else if (b < 200) sum = -sum;
                else if (b < 230) sum = 0;
                else throw new IOException("unknown record");
            }
            return sum;
        }
    }

    /** It fails on every input unless it has been given a list. */
    public static class Session {
        public List<Integer> results;

        public void read(String text) {
            int sum = 0;
            for (char c : text.toCharArray()) {
                if (c < 16) sum++;
                else if (c < 32) sum--;
                else if (c < 48) sum ^= c;
                else if (c < 64) sum <<= 1;
                else if (c < 80) sum >>= 1;
                else if (c < 96) sum = -sum;
                else if (c < 112) sum += c;
                else sum = 0;
            }
            results.add(sum);
        }
    }
}
