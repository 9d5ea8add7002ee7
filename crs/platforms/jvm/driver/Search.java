package crsjvm;

import java.util.*;

/** Shares the time among libFuzzer's own mutations, the Solver and the Mutator. */
final class Search {
    private static final long SECOND = 1_000_000_000;
    private static final long OWN_TURN = SECOND / 12;
    private static final long PICK_NANOS = SECOND / 100;
    private static final int PICK_RUNS = 48;

    /** How many times over an input is charged for its mutants that meet a known fault. */
    private static final int WASTE_CHARGE = 16;

    private final Corpus corpus;
    private final Solver solver = new Solver();
    private long deadline, nextTurn, nextNews, solving, mutating;

    /** The new edges that each side has found of late. */
    private double ownFinds, libFuzzerFinds;

    Search(Harness harness) throws ReflectiveOperationException {
        corpus = new Corpus(harness);
    }

    void load(boolean mutates) {
        for (String data : Exchange.inputs("corpus")) corpus.offer(data);
        // These are an earlier JVM's, if that ended before its time.
        for (String data : Exchange.inputs("kept")) corpus.offer(data);
        Exchange.say("loaded");
        List<String> offered = Exchange.inputs("offered");
        for (String data : offered) corpus.offer(data);
        if (mutates) {
            for (String data : Arrays.asList("\n", "a")) corpus.offer(data);
            if (corpus.entries.isEmpty()) corpus.entries.add(new Entry(""));
            if (corpus.harness.takesProvider()) fit(offered);
        }
        corpus.loading = false;
        deadline = System.nanoTime() + (long) (Double.parseDouble(Plan.one("seconds")) * SECOND);
        tell();
    }

    /** Puts each sample into the fields that the harness reads, under each choice that it makes. */
    private void fit(List<String> samples) {
        Fields blank = corpus.fields("");
        for (int index : blank.indexes(true).subList(0, Math.min(8, blank.indexes(true).size()))) {
            for (int value = 0; value < 16; value++)
                corpus.offer(blank.withNumber(index, value).encode());
        }
        for (String sample : samples) {
            for (int i = 0; i < 3; i++) {
                Fields fields = i == 0 ? blank : corpus.fields(Text.any(corpus.entries));
                List<Integer> texts = fields.indexes(false);
                int index = i == 0 ? texts.get(texts.size() - 1) : Text.any(texts);
                corpus.offer(fields.with(index, sample).encode());
            }
        }
    }

    /** libFuzzer's input runs last, so that the counters it reads are that input's. */
    void step(String data) {
        long now = System.nanoTime();
        if (now > nextTurn) {
            int before = corpus.edges.covered;
            while (System.nanoTime() < Math.min(deadline, now + OWN_TURN)) work();
            long end = System.nanoTime();
            ownFinds = 0.99 * ownFinds + corpus.edges.covered - before;
            libFuzzerFinds *= 0.99;
            // From a seventh of the time to half: on a binary format, libFuzzer may be the better.
            double share = Math.min(1, Math.max(1 / 6.0, libFuzzerFinds / (1 + ownFinds)));
            nextTurn = end + (long) ((end - now) * share);
            if (end > nextNews || end > deadline) tell();
            if (end > deadline) Driver.finish();
        }
        int before = corpus.edges.covered;
        corpus.offer(data);
        libFuzzerFinds += corpus.edges.covered - before;
    }

    private void work() {
        long began = System.nanoTime();
        boolean steers = !Plan.without("steering");
        if (steers && solving <= 2 * mutating && !corpus.unanalysed.isEmpty()) {
            Entry entry = corpus.unanalysed.poll();
            solver.solve(new Analysis(corpus, entry, deadline), entry.focus);
            corpus.analysed.add(Exchange.name(entry.data));
            solving += System.nanoTime() - began;
            return;
        }
        Site site = steers && !Text.oneIn(3) ? pickSite() : null;
        Entry entry = lessUsed(site != null ? site.entries : corpus.entries);
        if (steers && site != null && solving <= mutating / 4) {
            // Its guesses are random, so a second analysis may do what the first did not.
            solver.solve(new Analysis(corpus, entry, deadline), site);
            solving += System.nanoTime() - began;
            return;
        }
        Mutator mutator = new Mutator(corpus, entry, site);
        long wastedBefore = corpus.wastedNanos, charge = 0;
        for (int i = 0; i < PICK_RUNS && System.nanoTime() - began + charge < PICK_NANOS; i++) {
            corpus.offer(mutator.next());
            charge = WASTE_CHARGE * (corpus.wastedNanos - wastedBefore);
        }
        long spent = System.nanoTime() - began;
        entry.spentNanos += spent + charge;
        mutating += spent;
        // Time that the Solver had no use for is not owed to it.
        solving = Math.max(solving, corpus.unanalysed.isEmpty() ? mutating / 5 : 0);
    }

    private static Entry lessUsed(List<Entry> entries) {
        Entry one = Text.any(entries), other = Text.any(entries);
        return cost(one) < cost(other) ? one : other;
    }

    private static double cost(Entry entry) {
        return (entry.spentNanos + PICK_NANOS) * Math.sqrt(16 + entry.data.length());
    }

    /** A sink that has not fired, or a line that few inputs run of a commit drawn by weight. */
    private Site pickSite() {
        List<Site> sites = corpus.sinks;
        if (sites.isEmpty() || !Text.oneIn(4)) {
            double total = 0;
            for (Plan.Target target : Plan.targets) {
                if (target.reached.isEmpty()) continue;
                total += target.weight;
                if (Text.random.nextDouble() * total <= target.weight) sites = target.reached;
            }
        }
        Site best = null;
        for (int i = 0; i < 3 && !sites.isEmpty(); i++) {
            Site site = Text.any(sites);
            if (site.isFrontier()) return site;
            if (!site.fired && (best == null || site.visitors < best.visitors)) best = site;
        }
        return best;
    }

    private void tell() {
        nextNews = System.nanoTime() + SECOND;
        Site.writeLines(site -> site.visitors);
        Exchange.write("analysed", String.join("\n", corpus.analysed));
        Exchange.say(
                "progress "
                        + corpus.harness.executions
                        + " "
                        + corpus.edges.covered
                        + " "
                        + corpus.crashes);
    }
}
