package crsjvm;

import java.util.*;

/** What the instrumented code calls. It must be quick, and must never run the project's code. */
public final class Trace {
    /** The operands of a comparison, or the argument of a sink as `subject`. */
    static final class Event {
        final Site site;
        final String subject;
        final Object other;

        Event(Site site, String subject, Object other) {
            this.site = site;
            this.subject = subject;
            this.other = other;
        }
    }

    private static final int EVENTS = 3000;
    private static final int EVENTS_PER_SITE = 48;
    private static final int KEYS_PER_SITE = 40;
    private static final int LONGEST = 4096;

    static final int[] counts = new int[Site.MOST];
    static final int[] touched = new int[Site.MOST];
    static int touchedCount;

    /** Whether the run has matched a keyword of a table that none had matched at that place. */
    static boolean newKey;

    /** Set only for the runs that are being analysed. */
    static List<Event> events;

    /** The site, if any, at which to measure `depth`, that of the deepest stack. */
    static int depthSite = -1;

    static int depth;
    private static final boolean[] keysSeen = new boolean[1 << 20];

    static void reset() {
        for (int i = Math.min(touchedCount, Site.MOST) - 1; i >= 0; i--) counts[touched[i]] = 0;
        touchedCount = depth = 0;
        newKey = false;
    }

    public static void reach(int site) {
        if (site == depthSite) depth = Math.max(depth, new Throwable().getStackTrace().length);
        if (counts[site]++ == 0) touched[touchedCount++ & Site.MOST - 1] = site;
    }

    public static void sink(Object argument, int site) {
        reach(site);
        if (events == null) return;
        boolean printable =
                argument instanceof String
                        || argument instanceof java.io.File
                        || argument instanceof java.nio.file.Path
                        || argument instanceof java.net.URI
                        || argument instanceof java.net.URL;
        if (argument instanceof String[]) log(site, String.join(" ", (String[]) argument), null);
        else log(site, printable && isJdk(argument) ? argument.toString() : "", null);
    }

    public static void compare(Object subject, Object other, int site) {
        if (events == null || !(subject instanceof CharSequence) || !isJdk(subject)) return;
        reach(site);
        log(site, subject.toString(), other);
    }

    /** Edges do not tell one keyword of a table from another. */
    public static void matched(boolean result, Object key, int site) {
        if (!result || !(key instanceof String)) return;
        int slot = (key.hashCode() * 31 + site) * 0x9E3779B1 >>> 12;
        if (keysSeen[slot] || Site.all[site].keys >= KEYS_PER_SITE) return;
        Site.all[site].keys++;
        keysSeen[slot] = newKey = true;
    }

    public static void matched(Object result, Object key, int site) {
        matched(result != null, key, site);
    }

    static boolean isJdk(Object value) {
        return value != null && value.getClass().getClassLoader() == null;
    }

    private static synchronized void log(int site, String subject, Object other) {
        List<Event> log = events;
        Site place = Site.all[site];
        if (log == null || subject.length() > LONGEST || counts[site] > EVENTS_PER_SITE) return;
        if (log.size() < EVENTS || place.target != null) log.add(new Event(place, subject, other));
    }
}
