package crsjvm;

import java.io.IOException;
import java.nio.file.*;
import java.util.*;

/** What crs asks of this JVM. driver_plan.py writes it, one tab-separated row a line. */
final class Plan {
    /** One commit's share of the search. The first target has the words of the whole project. */
    static final class Target {
        double weight;
        final List<String> words = new ArrayList<>();
        final List<Long> numbers = new ArrayList<>();

        /** Those of its lines that some input has run. */
        final List<Site> reached = new ArrayList<>();
    }

    static final Path EXCHANGE = Paths.get(System.getProperty("crs.exchange"));
    static final List<Target> targets = new ArrayList<>();
    static final Map<String, Map<Integer, Target>> lines = new HashMap<>();

    /** The kind of sink, by the simple name of a class, a dot and a method. */
    static final Map<String, String> sinks = new HashMap<>();

    static final Map<String, List<String>> triggers = new LinkedHashMap<>();
    private static final Map<String, List<String>> settings = new HashMap<>();

    private static int longest = Integer.MAX_VALUE;
    private static boolean onlyAscii;

    static void read() throws IOException {
        Target target = null;
        for (String line : Files.readAllLines(EXCHANGE.resolve("plan"))) {
            String[] row = line.split("\t", -1);
            if (row[0].equals("target")) {
                targets.add(target = new Target());
                target.weight = Double.parseDouble(row[1]);
            } else if (row[0].equals("word")) {
                target.words.add(Codec.HEX.decode(row[1]));
            } else if (row[0].equals("number")) {
                target.numbers.add(Long.parseUnsignedLong(row[1]));
            } else if (row[0].equals("line")) {
                lines.computeIfAbsent(row[1], file -> new HashMap<>())
                        .putIfAbsent(Integer.parseInt(row[2]), target);
            } else if (row[0].equals("max_len")) {
                longest = Integer.parseInt(row[1]);
            } else if (row[0].equals("only_ascii")) {
                onlyAscii = true;
            } else if (row[0].equals("sink")) {
                sinks.put(row[1], row[2]);
            } else if (row[0].equals("trigger")) {
                triggers
                        .computeIfAbsent(row[1], kind -> new ArrayList<>())
                        .add(Codec.HEX.decode(row[2]));
            } else {
                settings.computeIfAbsent(row[0], name -> new ArrayList<>()).add(row[1]);
            }
        }
    }

    /** An input as libFuzzer would pass it on, under the harness's options. */
    static String allowed(String data) {
        if (data.length() > longest) data = data.substring(0, longest);
        if (!onlyAscii) return data;
        char[] ascii = data.toCharArray();
        for (int i = 0; i < ascii.length; i++) {
            char low = (char) (ascii[i] & 127);
            ascii[i] = low >= ' ' && low <= '~' || low >= '\t' && low <= '\r' ? low : ' ';
        }
        return new String(ascii);
    }

    static List<String> all(String name) {
        return settings.getOrDefault(name, Collections.emptyList());
    }

    static String one(String name) {
        return all(name).get(0);
    }

    static boolean without(String part) {
        return all("without").contains(part);
    }
}
