package crsjvm;

import crsjvm.Site.Kind;

import java.util.*;

/** Runs inputs, keeps those that do something new, and reports findings. */
final class Corpus {
    private static final int ENTRIES_PER_SITE = 6;
    private static final int INPUTS_PER_FAULT = 3;
    private static final int LONGEST_KEPT = 1 << 16;
    private static final long SLOW_NANOS = 250_000_000;

    final Harness harness;
    final Edges edges = new Edges();
    final List<Entry> entries = new ArrayList<>();
    final List<Site> sinks = new ArrayList<>();
    final PriorityQueue<Entry> unanalysed =
            new PriorityQueue<>(Comparator.comparing(entry -> -entry.urgency));

    /** The names of the inputs that earlier JVMs have analysed. */
    final Set<String> analysed =
            new HashSet<>(Arrays.asList(Exchange.read("analysed").split("\n")));

    long crashes;

    /** The time of the runs that met a fault which was known already. */
    long wastedNanos;

    private long usualNanos, hugeNanos;
    boolean loading = true;
    private final Map<String, List<String>> faults = new HashMap<>();

    Corpus(Harness harness) throws ReflectiveOperationException {
        this.harness = harness;
    }

    /** Returns whether it ran without a finding. */
    boolean offer(String data) {
        return offer(data, null);
    }

    boolean offer(String data, Fields.Recorder recorder) {
        data = Plan.allowed(data);
        edges.clear();
        long began = System.nanoTime();
        int classes = Instrumenter.classesLoaded;
        Finding finding = harness.run(data, recorder);
        if (data.length() >= Text.DEEP) hugeNanos += harness.nanos;
        else usualNanos += harness.nanos;
        if (finding != null) {
            // Neither search keeps it, so neither spends its time on a bug that is found.
            edges.clear();
            if (faults.containsKey(finding.key)) wastedNanos += System.nanoTime() - began;
            report(finding, data);
            return false;
        }
        boolean news = edges.absorb() || Trace.newKey;
        boolean slow = harness.nanos > SLOW_NANOS && classes == Instrumenter.classesLoaded;
        if (slow) edges.clear();
        if (news && data.length() <= LONGEST_KEPT && (edges.newEdge || !slow)) keep(data);
        return true;
    }

    /** One huge input costs as much as thousands of others. */
    boolean affordsHuge() {
        return 20 * hugeNanos < usualNanos;
    }

    /** For the input that has just run. */
    Entry keep(String data) {
        Entry entry = new Entry(data);
        String name = Exchange.name(data);
        Exchange.write("kept/" + name, data);
        entries.add(entry);
        entry.urgency = edges.newEdge || Trace.newKey ? 1 : 0.1;
        double best = 0;
        for (int i = 0; i < Trace.touchedCount; i++) {
            Site site = Site.all[Trace.touched[i]];
            if (site.kind == Kind.METHOD) {
                site.visitors++;
                entry.methods.add(site);
            } else if (site.kind == Kind.LINE || site.kind == Kind.SINK) {
                visit(site, entry);
                // Among equals the last, which is the deepest.
                double worth = worth(site) / site.visitors / site.visitors;
                if (worth >= best) {
                    best = worth;
                    entry.focus = site;
                }
            }
        }
        if (best < 0.2) entry.focus = null;
        entry.urgency *= (1 + best) * (loading ? 1 : 2) * (analysed.contains(name) ? 0.02 : 1);
        entry.urgency *= 0.5 + Text.random.nextDouble();
        unanalysed.add(entry);
        return entry;
    }

    private static double worth(Site site) {
        double suspicion = site.target == null ? 1 : 2 + Math.sqrt(site.target.weight);
        return site.fired ? 0 : site.kind == Kind.SINK ? 4 * suspicion : suspicion;
    }

    private void visit(Site site, Entry entry) {
        if (site.visitors++ == 0) {
            if (site.kind == Kind.SINK) sinks.add(site);
            else site.target.reached.add(site);
        }
        if (site.entries.size() < ENTRIES_PER_SITE) site.entries.add(entry);
        else site.entries.set(2 + Text.below(ENTRIES_PER_SITE - 2), entry);
    }

    private void report(Finding finding, String data) {
        // A huge input that is slow says only that the work grows with the size.
        if (finding.isHang && data.length() >= Text.DEEP && !loading) return;
        crashes++;
        List<String> known = faults.computeIfAbsent(finding.key, key -> new ArrayList<>());
        if (known.isEmpty() && !finding.isHang) markFired(finding);
        // A later input is wanted only if it is much shorter, or where size is the fault, longer.
        // A hang is too slow to replay twice.
        int last = known.isEmpty() ? 0 : known.get(known.size() - 1).length();
        boolean wanted =
                known.isEmpty()
                        || !finding.isHang
                                && known.size() < INPUTS_PER_FAULT
                                && (finding.isExhaustion
                                        ? data.length() > 2 * last
                                        : 2 * data.length() < last);
        if (!wanted) return;
        known.add(data);
        String name = Exchange.name(data);
        Exchange.write("found/" + name, data);
        Exchange.write("reports/" + name, finding.report());
        Exchange.say("found " + name);
    }

    private static void markFired(Finding finding) {
        for (int id = 0; id < Site.count; id++) {
            Site site = Site.all[id];
            for (int i = 0; site.kind == Kind.SINK && i < finding.stack.length; i++) {
                StackTraceElement frame = finding.stack[i];
                site.fired |=
                        frame.getLineNumber() == site.line
                                && ("/" + site.file).endsWith("/" + frame.getFileName());
            }
        }
    }

    Fields fields(Entry entry) {
        return entry.fields != null ? entry.fields : (entry.fields = fields(entry.data));
    }

    Fields fields(String data) {
        if (!harness.takesProvider()) return Fields.whole(data);
        Fields.Recorder recorder = new Fields.Recorder(data);
        offer(data, recorder);
        return recorder.fields();
    }
}
