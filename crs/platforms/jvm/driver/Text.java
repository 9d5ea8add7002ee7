package crsjvm;

import static java.nio.charset.StandardCharsets.*;

import java.util.*;
import java.util.function.Predicate;

/** Inputs are held as strings with one character a byte. A span is a start and an end. */
final class Text {
    static final Random random = new Random();

    /** Enough levels to overflow the stack of whatever recurses on them, with room to spare. */
    static final int DEEP = 50_000;

    private static final String DELIMITERS = " \t\r\n\0\"'<>{}()[],;=|&";

    static String of(byte[] data) {
        return new String(data, ISO_8859_1);
    }

    static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    /** What an input holds for the project to read this string. */
    static String raw(String string) {
        return of(string.getBytes(UTF_8));
    }

    static int below(int bound) {
        return bound <= 0 ? 0 : random.nextInt(bound);
    }

    static boolean oneIn(int times) {
        return below(times) == 0;
    }

    static <T> T any(List<T> items) {
        return items.get(below(items.size()));
    }

    static boolean inWord(char c) {
        return c < 128 && Character.isLetterOrDigit(c) || c == '_';
    }

    static String put(String text, int start, int end, String piece) {
        return text.substring(0, start) + piece + text.substring(end);
    }

    /** Likewise, and if the byte or the number before the span is its length, that follows. */
    static String putCounted(String text, int start, int end, String piece) {
        String old = String.valueOf(end - start);
        int digits = start - 1 - old.length();
        if (start > 0 && text.charAt(start - 1) == end - start && piece.length() < 256) {
            return put(text, start - 1, end, (char) piece.length() + piece);
        }
        if (text.startsWith(old, digits)) {
            return put(text, digits, end, "" + piece.length() + text.charAt(start - 1) + piece);
        }
        return put(text, start, end, piece);
    }

    static String repeat(String piece, int times) {
        StringBuilder all = new StringBuilder();
        while (times-- > 0) all.append(piece);
        return all.toString();
    }

    /** Repeats a span, and with it the bracket that closes one in it. */
    static String nest(String text, int start, int end, int times) {
        String unit = text.substring(start, end);
        times = Math.min(times, 5 * DEEP / Math.max(1, unit.length()));
        for (int pair = 0; pair < 8; pair += 2) {
            String closer = "(){}[]<>".substring(pair + 1, pair + 2);
            int close = text.indexOf(closer, end);
            if (unit.indexOf("(){}[]<>".charAt(pair)) >= 0
                    && !unit.contains(closer)
                    && close >= 0) {
                text = put(text, close, close, repeat(closer, times - 1));
            }
        }
        return put(text, start, end, repeat(unit, times));
    }

    /** Where a piece occurs, in any letter case. */
    static List<Integer> find(String text, String piece, int most) {
        List<Integer> places = new ArrayList<>();
        for (int at = 0; !piece.isEmpty() && at + piece.length() <= text.length(); at++) {
            if (text.regionMatches(true, at, piece, 0, piece.length())) places.add(at);
        }
        Collections.shuffle(places, random);
        // One that is a word of its own is likelier than one inside another word.
        places.sort(
                Comparator.comparing(at -> inside(text, at) || inside(text, at + piece.length())));
        return places.subList(0, Math.min(most, places.size()));
    }

    private static boolean inside(String text, int at) {
        return at > 0
                && at < text.length()
                && inWord(text.charAt(at - 1))
                && inWord(text.charAt(at));
    }

    /** The start of the token at some place. */
    static int boundary(String text) {
        int at = below(text.length() + 1);
        while (inside(text, at)) at--;
        return at;
    }

    /** The end of what starts at a place: 0 nothing, 1 a word, 2 a value, 3 the line. */
    static int end(String text, int at, int reach) {
        for (; reach > 0 && at < text.length(); at++) {
            char c = text.charAt(at);
            if (reach == 1 ? !inWord(c) : reach == 2 ? DELIMITERS.indexOf(c) >= 0 : c == '\n')
                break;
        }
        return at;
    }

    /** Every gap, word, value and rest of a line. */
    static List<int[]> spans(String text) {
        List<int[]> spans = new ArrayList<>();
        for (int at = 0; at <= Math.min(text.length(), 4096); at++) {
            for (int reach = 0, last = -1; reach < 4 && !inside(text, at); reach++) {
                int end = end(text, at, reach);
                if (end != last) spans.add(new int[] {at, last = end});
            }
        }
        if (text.indexOf('\n') >= 0) spans.add(new int[] {0, text.length()});
        return spans;
    }

    /** Deletes lines, then ever smaller spans, while the test holds. */
    static String shrink(String text, Predicate<String> holds) {
        for (int end = text.length(); end > 0 && text.indexOf('\n') >= 0; ) {
            int start = text.lastIndexOf('\n', end - 2) + 1;
            if (holds.test(put(text, start, end, ""))) text = put(text, start, end, "");
            end = start;
        }
        for (int size = (text.length() + 1) / 2; size > 0; size = size > 4 ? size / 2 : size - 1) {
            for (int end = text.length(); end >= size; ) {
                String less = put(text, end - size, end, "");
                boolean spare = holds.test(less);
                if (spare) text = less;
                end -= spare ? size : (size + 1) / 2;
            }
        }
        return text;
    }
}
