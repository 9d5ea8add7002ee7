package crsjvm;

import crsjvm.Site.Kind;
import crsjvm.Trace.Event;
import java.util.*;
import java.util.function.*;

/**
 * Studies one input: sees what its text is compared with and which sinks it reaches, and writes the
 * wanted keyword or the detector's sentinel where that text stands.
 */
final class Solver {
    private static final int TRIM_RUNS = 200;
    private static final int COMPARISON_RUNS = 600;
    private static final int STEERING_RUNS = 2500;
    private static final int KEYS = 200;
    private static final long PATIENCE_NANOS = 1_500_000_000L;

    private final Corpus corpus;
    private final BooleanSupplier timeIsUp;
    private final Map<String, Integer> attempts = new HashMap<>();
    private final Set<String> tried = new HashSet<>();
    private Fields fields;
    private int runsLeft;
    private long began;

    Solver(Corpus corpus, BooleanSupplier timeIsUp) {
        this.corpus = corpus;
        this.timeIsUp = timeIsUp;
    }

    void study(Entry entry) {
        tried.clear();
        fields = corpus.fields(entry);
        solve(entry.focus, false);
        if (entry.focus == null || entry.focus.fired || !trim(entry.focus)) return;
        // In what is left there are few enough places to try them all.
        solve(entry.focus, true);
    }

    private void allow(int runs) {
        runsLeft = runs;
        began = System.nanoTime();
    }

    private boolean spent() {
        return runsLeft <= 0 || System.nanoTime() - began > PATIENCE_NANOS || timeIsUp.getAsBoolean();
    }

    private boolean trim(Site focus) {
        String whole = fields.encode();
        Predicate<Fields> reaches = some -> corpus.offer(some.encode()) && Trace.counts[focus.id] > 0;
        if (!reaches.test(fields)) return false;
        allow(TRIM_RUNS);
        for (int index : fields.indexes(false)) {
            fields = fields.with(index, Text.shrink(fields.get(index),
                    less -> !spent() && runsLeft-- > 0 && reaches.test(fields.with(index, less))));
        }
        String data = fields.encode();
        if (2 * data.length() < whole.length() && reaches.test(fields)) {
            Entry small = corpus.keep(data);
            corpus.unstudied.remove(small);
            focus.entries.set(0, small);
        }
        return true;
    }

    private void solve(Site focus, boolean blindly) {
        List<Event> events = Trace.events = new ArrayList<>();
        corpus.offer(fields.encode());
        Trace.events = null;
        synchronized (Trace.class) {
            events = new ArrayList<>(events);
        }
        // The last comparisons are those that turned the input away.
        Collections.reverse(events);
        events.sort(Comparator.comparing(event -> event.site.aim == null));
        allow(COMPARISON_RUNS);
        for (Event event : events) {
            if (event.site.kind != Kind.SINK && !spent()) satisfy(event, blindly);
        }
        allow(STEERING_RUNS);
        Set<String> steered = new HashSet<>();
        for (Event event : events) {
            Site site = event.site;
            if (site.kind != Kind.SINK || !steered.add(site.id + event.subject)) continue;
            boolean due = site == focus || Text.oneIn(site.studied++ / (site.aim == null ? 2 : 16));
            if (due) steer(site, Text.raw(event.subject), blindly && (site == focus || site.aim != null));
        }
        if (blindly && focus.kind == Kind.LINE) {
            // The sink may lie in a library, where nothing is woven.
            allow(COMPARISON_RUNS / 3);
            for (List<String> sentinels : Plan.sentinels.values()) {
                for (int i = 0; i < 16; i++) anywhere(sentinels.get(0), i < 12 ? Codec.PLAIN : Codec.any());
            }
        }
    }

    private void satisfy(Event event, boolean blindly) {
        Site site = event.site;
        String subject = Text.raw(event.subject);
        for (String wanted : wanted(event)) {
            if (wanted.isEmpty() || wanted.equals(subject) || spent()) continue;
            // A keyword that has been tried often is tried ever less often.
            int earlier = attempts.merge(site.id + (site.kind == Kind.REGEX ? "" : wanted), 1, Integer::sum);
            if (attempts.size() > 200_000) attempts.clear();
            if (!Text.oneIn(earlier / (site.aim == null ? 3 : 24))) continue;
            boolean placed = rewrite(subject, wanted, site.kind);
            if (site.kind == Kind.EQUALS && !site.words.contains(wanted)) {
                placed |= rewrite(wanted, subject, site.kind);
            }
            String keyword = site.words.contains(subject) ? subject : wanted;
            int guesses = blindly && site.aim != null ? (placed ? 6 : 40) : placed ? 0 : 2;
            while (guesses-- > 0) anywhere(keyword, Codec.any());
        }
    }

    private static Collection<String> wanted(Event event) {
        Object other = event.other;
        List<String> words = new ArrayList<>();
        if (event.site.kind == Kind.SWITCH) return event.site.words;
        if (event.site.kind == Kind.REGEX) {
            for (int i = 0; i < 4 && Trace.isJdk(other); i++) words.add(Regexes.sample(other.toString()));
            return words;
        }
        try {
            if (other instanceof Class && ((Class<?>) other).isEnum()) {
                for (Object each : ((Class<?>) other).getEnumConstants()) {
                    words.add(((Enum<?>) each).name());
                }
            } else if (Trace.isJdk(other)) {
                Iterable<?> keys = other instanceof Map ? ((Map<?, ?>) other).keySet()
                        : other instanceof Collection ? (Collection<?>) other : Arrays.asList(other);
                for (Object key : keys) {
                    if (key instanceof String && words.size() < KEYS) words.add(Text.raw((String) key));
                }
            }
        } catch (RuntimeException changedSince) {
            // What was read so far will do.
        }
        return words;
    }

    /** Returns whether the subject was found in the input, in any encoding. */
    private boolean rewrite(String subject, String wanted, Kind kind) {
        List<String> forms = kind == Kind.PREFIX ? Arrays.asList(wanted + subject, wanted + "a")
                : kind == Kind.SUFFIX ? Arrays.asList(subject + wanted)
                : kind == Kind.CONTAINS ? Arrays.asList(subject + wanted + "a", wanted + subject)
                : Arrays.asList(wanted);
        boolean placed = false;
        for (Codec codec : Codec.ALL.subList(0, 4)) {
            String written = codec.encode(subject);
            if (codec == Codec.BASE64) written = written.replace("=", "");
            for (int index : fields.indexes(false)) {
                String text = fields.get(index);
                for (int at : text.equals(written) ? Arrays.asList(0) : Text.find(text, written, 3)) {
                    int end = at + written.length();
                    while (codec == Codec.BASE64 && text.startsWith("=", end)) end++;
                    for (String form : forms) attempt(index, at, end, codec.encode(form));
                    placed = true;
                }
            }
            if (placed) break;
        }
        return placed;
    }

    /** First the spans that show in the sink's argument, then, if asked, all the others. */
    private void steer(Site sink, String argument, boolean blindly) {
        List<String> sentinels = Plan.sentinels.getOrDefault(sink.sink, Collections.emptyList());
        List<int[]> shown = new ArrayList<>(), others = new ArrayList<>();
        String seen = argument.toLowerCase(Locale.ROOT);
        for (int index : fields.indexes(false)) {
            String text = fields.get(index);
            for (int at : Text.find(text, argument, 2)) shown.add(new int[] {index, at, at + argument.length()});
            for (int[] span : Text.spans(text)) {
                boolean shows = span[1] > span[0] && span[1] - span[0] <= seen.length()
                        && seen.contains(text.substring(span[0], span[1]).toLowerCase(Locale.ROOT));
                (shows ? shown : others).add(new int[] {index, span[0], span[1]});
            }
        }
        shown.sort(Comparator.comparing(span -> span[1] - span[2]));
        Collections.shuffle(others, Text.random);
        List<int[]> spans = new ArrayList<>(shown.subList(0, Math.min(4, shown.size())));
        if (blindly) spans.addAll(others.subList(0, Math.min(40, others.size())));
        // The likeliest pairs of a sentinel and an encoding go first, in case the runs run out.
        for (int rank = 0; rank < sentinels.size() + Codec.ALL.size(); rank++) {
            for (int c = 0; c <= rank && c < Codec.ALL.size() && (blindly || rank < 6 || c == 0); c++) {
                if (rank - c >= sentinels.size()) continue;
                String written = Codec.ALL.get(c).encode(sentinels.get(rank - c));
                for (int[] span : spans) {
                    if (sink.fired || spent()) return;
                    attempt(span[0], span[1], span[2], written);
                    if (c == 0) attempt(span[0], span[2], span[2], written);
                }
            }
        }
    }

    private void anywhere(String piece, Codec codec) {
        int index = Text.any(fields.indexes(false));
        String text = fields.get(index);
        int at = Text.boundary(text);
        attempt(index, at, Text.end(text, at, Text.below(4)), codec.encode(piece));
    }

    private void attempt(int index, int start, int end, String piece) {
        String text = fields.get(index);
        for (String changed : Arrays.asList(
                Text.put(text, start, end, piece), Text.putCounted(text, start, end, piece))) {
            String data = fields.with(index, changed).encode();
            if (!spent() && tried.add(data)) {
                runsLeft--;
                corpus.offer(data);
            }
        }
    }
}
