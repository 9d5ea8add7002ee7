package crsjvm;

import crsjvm.Site.Kind;

import java.util.*;

/** Takes an input from reaching a sink or a recursion to what Jazzer reports there. */
final class Steering {
    private static final int RUNS = 2500;
    private static final int PUMP_RUNS = 300;
    private static final int LONGEST_UNIT = 12;

    /** With `blindly`, the input is trimmed, so there are few enough places to try them all. */
    static void steer(Analysis analysis, List<Trace.Event> events, Site focus, boolean blindly) {
        analysis.allow(RUNS);
        Set<String> steered = new HashSet<>();
        for (Trace.Event event : events) {
            Site site = event.site;
            if (site.kind != Kind.SINK || !steered.add(site.id + event.subject)) continue;
            // A new way to a sink that has fired may be another bug.
            boolean due =
                    site.fired
                            ? blindly && focus.visitors == 1
                            : site == focus
                                    || Text.oneIn(site.analysed++ / (site.target == null ? 2 : 16));
            boolean everywhere = blindly && !site.fired && (site == focus || site.target != null);
            if (due) place(analysis, site, Text.raw(event.subject), everywhere);
        }
        if (!blindly && focus != null && focus.kind == Kind.LINE) pump(analysis, focus);
        if (!blindly || focus.kind != Kind.LINE || !Text.oneIn(1 + 2 * focus.analysed++)) return;
        // The sink may lie in a library, where nothing is instrumented.
        analysis.allow(RUNS / 10);
        for (int i = 0; i < 10; i++) {
            for (List<String> triggers : Plan.triggers.values()) {
                analysis.anywhere(triggers.get(0), i < 7 ? Codec.PLAIN : Codec.any());
            }
        }
    }

    /** First in the spans that show in the sink's argument, then, if asked, in the others. */
    private static void place(Analysis analysis, Site sink, String argument, boolean everywhere) {
        List<String> triggers = Plan.triggers.get(sink.sink);
        List<int[]> shown = new ArrayList<>(), others = new ArrayList<>();
        String seen = argument.toLowerCase(Locale.ROOT);
        for (int index : analysis.fields.indexes(false)) {
            String text = analysis.fields.get(index);
            for (int at : Text.find(text, argument, 2)) {
                shown.add(new int[] {index, at, at + argument.length()});
            }
            for (int[] span : Text.spans(text)) {
                boolean shows =
                        span[1] > span[0]
                                && span[1] - span[0] <= seen.length()
                                && seen.contains(
                                        text.substring(span[0], span[1]).toLowerCase(Locale.ROOT));
                (shows ? shown : others).add(new int[] {index, span[0], span[1]});
            }
        }
        shown.sort(Comparator.comparing(span -> span[1] - span[2]));
        Collections.shuffle(others, Text.random);
        List<int[]> spans = new ArrayList<>(shown.subList(0, Math.min(4, shown.size())));
        if (everywhere) spans.addAll(others.subList(0, Math.min(40, others.size())));
        boolean firedBefore = sink.fired;
        // The likeliest pairs of a trigger and an encoding go first, in case the runs run out.
        for (int rank = 0; rank < triggers.size() + Codec.ALL.size(); rank++) {
            int codecs = everywhere || rank < 6 ? Math.min(rank + 1, Codec.ALL.size()) : 1;
            for (int c = Math.max(0, rank + 1 - triggers.size()); c < codecs; c++) {
                String written = Codec.ALL.get(c).encode(triggers.get(rank - c));
                for (int[] span : spans) {
                    if (sink.fired != firedBefore || analysis.spent()) return;
                    analysis.attempt(span[0], span[1], span[2], written);
                    if (c == 0) analysis.attempt(span[0], span[2], span[2], written);
                }
            }
        }
    }

    /**
     * Finds a piece whose every repeat runs the line deeper in the stack, and repeats it very
     * often.
     */
    private static void pump(Analysis analysis, Site line) {
        analysis.allow(PUMP_RUNS);
        int once = analysis.depth(analysis.fields, line);
        if (Trace.counts[line.id] < 2) return;
        for (int index : analysis.fields.indexes(false)) {
            String text = analysis.fields.get(index);
            for (int size = 1; size <= LONGEST_UNIT; size++) {
                for (int end = text.length(); end >= size && !analysis.spent(); end--) {
                    Fields few = analysis.fields.with(index, Text.nest(text, end - size, end, 4));
                    if (analysis.depth(few, line) < once + 3) continue;
                    String deep = Text.nest(text, end - size, end, Text.DEEP);
                    analysis.attempt(analysis.fields.with(index, deep));
                    return;
                }
            }
        }
    }
}
