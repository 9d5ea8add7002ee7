package crsjvm;

import java.util.*;
import java.util.function.*;

/** One input under analysis, and the runs that are left to spend on changes of it. */
final class Analysis {
    private static final int TRIM_RUNS = 200;
    private static final long PATIENCE_NANOS = 1_500_000_000L;
    private static final long MOST_WASTED_NANOS = 30_000_000;

    final Corpus corpus;
    Fields fields;
    private final long deadline;
    private final Set<String> tried = new HashSet<>();
    private int runsLeft;
    private long giveUp, wastedBefore;

    Analysis(Corpus corpus, Entry entry, long deadline) {
        this.corpus = corpus;
        this.fields = corpus.fields(entry);
        this.deadline = deadline;
    }

    void allow(int runs) {
        runsLeft = runs;
        wastedBefore = corpus.wastedNanos;
        giveUp = Math.min(deadline, System.nanoTime() + PATIENCE_NANOS);
    }

    boolean spent() {
        return runsLeft <= 0
                || System.nanoTime() > giveUp
                || corpus.wastedNanos - wastedBefore > MOST_WASTED_NANOS;
    }

    /** What the input's text meets, last first: the last comparisons are those that refused it. */
    List<Trace.Event> trace() {
        List<Trace.Event> events = Trace.events = new ArrayList<>();
        corpus.offer(fields.encode());
        synchronized (Trace.class) {
            Trace.events = null;
        }
        Collections.reverse(events);
        events.sort(Comparator.comparing(event -> event.site.target == null));
        return events;
    }

    /** How often an input runs a site. */
    int visits(Fields input, Site site) {
        runsLeft--;
        return corpus.offer(input.encode()) ? Trace.counts[site.id] : 0;
    }

    /** How deep the stack gets at a site. */
    int depth(Fields input, Site site) {
        Trace.depthSite = site.id;
        visits(input, site);
        Trace.depthSite = -1;
        return Trace.depth;
    }

    /** Leaves only what it takes to reach the site. Returns whether it is reached at all. */
    boolean trim(Site focus) {
        int whole = fields.encode().length();
        if (visits(fields, focus) == 0) return false;
        allow(TRIM_RUNS);
        for (int index : fields.indexes(false)) {
            Predicate<String> holds =
                    less -> !spent() && visits(fields.with(index, less), focus) > 0;
            fields = fields.with(index, Text.shrink(fields.get(index), holds));
        }
        if (2 * fields.encode().length() < whole && visits(fields, focus) > 0) {
            Entry small = corpus.keep(fields.encode());
            corpus.unanalysed.remove(small);
            corpus.analysed.add(Exchange.name(small.data));
            focus.entries.set(0, small);
        }
        return true;
    }

    void anywhere(String piece, Codec codec) {
        int index = Text.any(fields.indexes(false));
        String text = fields.get(index);
        int at = Text.boundary(text);
        attempt(index, at, Text.end(text, at, Text.below(4)), codec.encode(piece));
    }

    void attempt(int index, int start, int end, String piece) {
        String text = fields.get(index);
        attempt(fields.with(index, Text.put(text, start, end, piece)));
        attempt(fields.with(index, Text.putCounted(text, start, end, piece)));
    }

    void attempt(Fields input) {
        String data = input.encode();
        if (!spent() && tried.add(data)) {
            runsLeft--;
            corpus.offer(data);
        }
    }
}
