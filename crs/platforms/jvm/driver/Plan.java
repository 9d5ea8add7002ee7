package crsjvm;

import java.io.IOException;
import java.nio.file.*;
import java.util.*;

/** What crs asks of this JVM. plan.py writes it, one tab-separated row a line. */
final class Plan {
    /** One commit's share of the search. The first aim has the words of the whole project. */
    static final class Aim {
        double weight;
        final List<String> words = new ArrayList<>();
        final List<Long> numbers = new ArrayList<>();

        /** Those of its lines that some input has run. */
        final List<Site> reached = new ArrayList<>();
    }

    static final Path TRAY = Paths.get(System.getProperty("crs.tray"));
    static final List<Aim> aims = new ArrayList<>();
    static final Map<String, Map<Integer, Aim>> lines = new HashMap<>();

    /** The kind of sink, by the simple name of a class, a dot and a method. */
    static final Map<String, String> sinks = new HashMap<>();

    static final Map<String, List<String>> sentinels = new LinkedHashMap<>();
    private static final Map<String, List<String>> settings = new HashMap<>();

    static void read() throws IOException {
        Aim aim = null;
        for (String line : Files.readAllLines(TRAY.resolve("plan"))) {
            String[] row = line.split("\t", -1);
            if (row[0].equals("aim")) {
                aims.add(aim = new Aim());
                aim.weight = Double.parseDouble(row[1]);
            } else if (row[0].equals("word")) {
                aim.words.add(Codec.HEX.decode(row[1]));
            } else if (row[0].equals("number")) {
                aim.numbers.add(Long.parseUnsignedLong(row[1]));
            } else if (row[0].equals("line")) {
                lines.computeIfAbsent(row[1], file -> new HashMap<>())
                        .putIfAbsent(Integer.parseInt(row[2]), aim);
            } else if (row[0].equals("sink")) {
                sinks.put(row[1], row[2]);
            } else if (row[0].equals("sentinel")) {
                sentinels
                        .computeIfAbsent(row[1], kind -> new ArrayList<>())
                        .add(Codec.HEX.decode(row[2]));
            } else {
                settings.computeIfAbsent(row[0], name -> new ArrayList<>()).add(row[1]);
            }
        }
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
