package crsjvm;

import java.util.*;
import java.util.function.ToLongFunction;

/** A place in the project's code that reports to Trace. */
final class Site {
    enum Kind {
        METHOD,
        LINE,
        SINK,
        EQUALS,
        PREFIX,
        SUFFIX,
        CONTAINS,
        LOOKUP,
        STORE,
        SWITCH,
        REGEX
    }

    static final int MOST = 1 << 20;
    static final Site[] all = new Site[MOST];
    static volatile int count;

    final int id;
    final Kind kind;
    final String file;
    final int line;

    /** The commit that wrote the line, if it is a target line. */
    final Plan.Target target;

    /** The constants of its method. */
    List<String> words = Collections.emptyList();

    String sink;

    /** A few of the inputs that get here, and how many there have been. */
    final List<Entry> entries = new ArrayList<>(0);

    int visitors;
    int analysed;
    int keys;
    boolean fired;

    private Site(Kind kind, String file, int line) {
        this.id = count;
        this.kind = kind;
        this.file = file;
        this.line = line;
        this.target = Plan.lines.getOrDefault(file, Collections.emptyMap()).get(line);
    }

    /** Whether it is a line, and the next suspect line of its method has never run. */
    boolean isFrontier() {
        for (int next = id + 1;
                kind == Kind.LINE && next < count && all[next].words == words;
                next++) {
            if (all[next].kind == Kind.LINE) return all[next].visitors == 0;
        }
        return false;
    }

    /** Lists each watched line of the classes that are loaded, with a count. */
    static void writeLines(ToLongFunction<Site> counter) {
        StringBuilder lines = new StringBuilder();
        for (int id = 0; id < count; id++) {
            Site site = all[id];
            if (site.kind != Kind.LINE) continue;
            lines.append(site.file + "\t" + site.line + "\t" + counter.applyAsLong(site) + "\n");
        }
        Exchange.write("lines", Text.raw(lines.toString()));
    }

    static synchronized Site add(Kind kind, String file, int line) {
        Site site = all[count] = new Site(kind, file, line);
        count++;
        return site;
    }
}
