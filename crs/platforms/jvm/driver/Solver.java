package crsjvm;

import crsjvm.Site.Kind;
import crsjvm.Trace.Event;

import java.util.*;

/** Sees what an input's text is compared with, and writes that where the text stands. */
final class Solver {
    private static final int RUNS = 600;
    private static final int KEYS = 200;
    private static final int SHORT = 200;
    private static final List<String> JOINTS = Arrays.asList("\n", ";", ",", "&", " ", "");

    private final Map<String, Integer> attempts = new HashMap<>();

    /** For each place that fills a map, the shortest text that has named a key, and that key. */
    private final Map<Site, String[]> stores = new HashMap<>();

    private Analysis analysis;

    void solve(Analysis analysis, Site focus) {
        this.analysis = analysis;
        pass(focus, false);
        if (focus != null && !focus.fired && analysis.trim(focus)) {
            pass(focus, true);
            if (focus.isFrontier()) tryConstants(focus);
        }
    }

    /** What a method tests character by character shows only in its constants. */
    private void tryConstants(Site line) {
        analysis.allow(RUNS / 2);
        for (int i = 0;
                i < RUNS && !line.words.isEmpty() && line.isFrontier() && !analysis.spent();
                i++) {
            String word = Text.any(line.words) + (Text.oneIn(3) ? Text.any(line.words) : "");
            analysis.anywhere(
                    (Text.oneIn(4) ? "a" : "") + word + (Text.oneIn(2) ? "a" : ""), Codec.PLAIN);
        }
    }

    private void pass(Site focus, boolean blindly) {
        List<Event> events = analysis.trace();
        analysis.allow(RUNS);
        for (Event event : events) {
            if (event.site.kind == Kind.STORE) remember(event);
            else if (event.site.kind != Kind.SINK && !analysis.spent()) satisfy(event, blindly);
        }
        Steering.steer(analysis, events, focus, blindly);
    }

    private void remember(Event store) {
        String key = Text.raw(store.subject);
        for (int index : analysis.fields.indexes(false)) {
            String text = analysis.fields.get(index);
            String[] known = stores.get(store.site);
            if (key.isEmpty() || !text.contains(key) || text.length() > SHORT) continue;
            if (known == null || text.length() < known[0].length() || Text.oneIn(8)) {
                stores.put(store.site, new String[] {text, key});
            }
        }
    }

    /** What has been tried often is tried ever less often, but always on a trimmed input. */
    private boolean due(Site site, String what, boolean trimmed) {
        if (trimmed && site.target != null) return !analysis.spent();
        if (attempts.size() > 200_000) attempts.clear();
        int earlier = attempts.merge(site.id + " " + what, 1, Integer::sum);
        return !analysis.spent() && Text.oneIn(earlier / (site.target == null ? 3 : 24));
    }

    private void satisfy(Event event, boolean blindly) {
        Site site = event.site;
        String subject = Text.raw(event.subject);
        // As in `"on".equals(value)` and `options.get("name")`.
        boolean backwards =
                (site.kind == Kind.EQUALS || site.kind == Kind.LOOKUP)
                        && site.words.contains(subject);
        Collection<String> others = wanted(event);
        if (backwards
                && site.kind == Kind.LOOKUP
                && !others.contains(subject)
                && due(site, subject, blindly)) {
            define(subject);
        }
        for (String other : others) {
            boolean swapped = backwards && !site.words.contains(other);
            String present = swapped ? other : subject, wanted = swapped ? subject : other;
            if (wanted.isEmpty() || wanted.equals(present)) continue;
            if (!due(site, site.kind == Kind.REGEX ? "" : wanted, blindly)) continue;
            boolean placed = rewrite(present, wanted, site.kind);
            if (!placed && site.kind == Kind.EQUALS) placed = rewrite(wanted, present, site.kind);
            if (present.isEmpty() && (blindly || site.target != null)) {
                fillGaps(wanted);
                if (site.kind == Kind.PREFIX || site.kind == Kind.CONTAINS) fillGaps(wanted + "a");
            }
            int guesses = blindly && site.target != null ? (placed ? 2 : 20) : placed ? 0 : 2;
            while (guesses-- > 0) analysis.anywhere(wanted, Codec.any());
        }
    }

    /** The code looks a name up, so the input gains another input's way of defining one. */
    private void define(String name) {
        int index = Text.any(analysis.fields.indexes(false));
        String text = analysis.fields.get(index);
        for (String[] store : stores.values()) {
            for (int at : Text.find(store[0], store[1], 2)) {
                String definition = Text.put(store[0], at, at + store[1].length(), name);
                for (String joint : JOINTS) {
                    analysis.attempt(index, 0, 0, definition + joint);
                    analysis.attempt(index, text.length(), text.length(), joint + definition);
                }
            }
        }
    }

    /** An empty value cannot be searched for, but it lies between two separators. */
    private void fillGaps(String wanted) {
        for (int index : analysis.fields.indexes(false)) {
            String text = analysis.fields.get(index);
            for (int at = text.length(); at >= 0 && text.length() < SHORT; at--) {
                boolean before = at == 0 || !Text.inWord(text.charAt(at - 1));
                if (at == text.length() || before && !Text.inWord(text.charAt(at))) {
                    analysis.attempt(index, at, at, wanted);
                }
            }
        }
    }

    private static Collection<String> wanted(Event event) {
        Object other = event.other;
        List<String> words = new ArrayList<>();
        if (event.site.kind == Kind.SWITCH) return event.site.words;
        if (event.site.kind == Kind.REGEX) {
            for (int i = 0; i < 4 && Trace.isJdk(other); i++)
                words.add(Regexes.sample(other.toString()));
            return words;
        }
        try {
            if (other instanceof Class && ((Class<?>) other).isEnum()) {
                for (Object each : ((Class<?>) other).getEnumConstants()) {
                    words.add(((Enum<?>) each).name());
                }
            } else if (Trace.isJdk(other)) {
                Iterable<?> keys =
                        other instanceof Map
                                ? ((Map<?, ?>) other).keySet()
                                : other instanceof Collection
                                        ? (Collection<?>) other
                                        : Arrays.asList(other);
                for (Object key : keys) {
                    if (key instanceof String && words.size() < KEYS)
                        words.add(Text.raw((String) key));
                }
            }
        } catch (RuntimeException changedSince) {
            // What was read so far will do.
        }
        return words;
    }

    /** Returns whether the subject was found in the input, in any encoding. */
    private boolean rewrite(String subject, String wanted, Kind kind) {
        List<String> forms =
                kind == Kind.PREFIX
                        ? Arrays.asList(wanted + subject, wanted + "a")
                        : kind == Kind.SUFFIX
                                ? Arrays.asList(subject + wanted)
                                : kind == Kind.CONTAINS
                                        ? Arrays.asList(subject + wanted + "a", wanted + subject)
                                        : Arrays.asList(wanted);
        boolean placed = false;
        for (Codec codec : Codec.ALL.subList(0, 4)) {
            String written = codec.encode(subject);
            if (codec == Codec.BASE64) written = written.replace("=", "");
            for (int index : analysis.fields.indexes(false)) {
                String text = analysis.fields.get(index);
                for (int at :
                        text.equals(written) ? Arrays.asList(0) : Text.find(text, written, 3)) {
                    int end = at + written.length();
                    while (codec == Codec.BASE64 && text.startsWith("=", end)) end++;
                    for (String form : forms) analysis.attempt(index, at, end, codec.encode(form));
                    placed = true;
                }
            }
            if (placed) break;
        }
        return placed;
    }
}
