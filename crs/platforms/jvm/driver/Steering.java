package crsjvm;

import crsjvm.Site.Kind;

import java.util.*;

/** Takes an input from reaching a sink or a recursion to what Jazzer reports there. */
final class Steering {
    private static final int RUNS = 2500;
    private static final int PUMP_RUNS = 300;
    private static final int LONGEST_UNIT = 12;

    /** With `blindly`, the input is trimmed, so there are few enough places to try them all. */
    static void steer(Study study, List<Trace.Event> events, Site focus, boolean blindly) {
        study.allow(RUNS);
        Set<String> steered = new HashSet<>();
        for (Trace.Event event : events) {
            Site site = event.site;
            if (site.kind != Kind.SINK || !steered.add(site.id + event.subject)) continue;
            // A new way to a sink that has fired may be another bug.
            boolean due =
                    site.fired
                            ? blindly && focus.visitors == 1
                            : site == focus
                                    || Text.oneIn(site.studied++ / (site.aim == null ? 2 : 16));
            boolean everywhere = blindly && !site.fired && (site == focus || site.aim != null);
            if (due) place(study, site, Text.raw(event.subject), everywhere);
        }
        if (!blindly && focus != null && focus.kind == Kind.LINE) pump(study, focus);
        if (!blindly || focus.kind != Kind.LINE || !Text.oneIn(1 + 2 * focus.studied++)) return;
        // The sink may lie in a library, where nothing is woven.
        study.allow(RUNS / 10);
        for (int i = 0; i < 10; i++) {
            for (List<String> sentinels : Plan.sentinels.values()) {
                study.anywhere(sentinels.get(0), i < 7 ? Codec.PLAIN : Codec.any());
            }
        }
    }

    /** First in the spans that show in the sink's argument, then, if asked, in the others. */
    private static void place(Study study, Site sink, String argument, boolean everywhere) {
        List<String> sentinels = Plan.sentinels.get(sink.sink);
        List<int[]> shown = new ArrayList<>(), others = new ArrayList<>();
        String seen = argument.toLowerCase(Locale.ROOT);
        for (int index : study.fields.indexes(false)) {
            String text = study.fields.get(index);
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
        // The likeliest pairs of a sentinel and an encoding go first, in case the runs run out.
        for (int rank = 0; rank < sentinels.size() + Codec.ALL.size(); rank++) {
            int codecs = everywhere || rank < 6 ? Math.min(rank + 1, Codec.ALL.size()) : 1;
            for (int c = Math.max(0, rank + 1 - sentinels.size()); c < codecs; c++) {
                String written = Codec.ALL.get(c).encode(sentinels.get(rank - c));
                for (int[] span : spans) {
                    if (sink.fired != firedBefore || study.spent()) return;
                    study.attempt(span[0], span[1], span[2], written);
                    if (c == 0) study.attempt(span[0], span[2], span[2], written);
                }
            }
        }
    }

    /**
     * Finds a piece whose every repeat runs the line deeper in the stack, and repeats it very
     * often.
     */
    private static void pump(Study study, Site line) {
        study.allow(PUMP_RUNS);
        int once = study.depth(study.fields, line);
        if (Trace.counts[line.id] < 2) return;
        for (int index : study.fields.indexes(false)) {
            String text = study.fields.get(index);
            for (int size = 1; size <= LONGEST_UNIT; size++) {
                for (int end = text.length(); end >= size && !study.spent(); end--) {
                    Fields few = study.fields.with(index, Text.nest(text, end - size, end, 4));
                    if (study.depth(few, line) < once + 3) continue;
                    study.attempt(
                            study.fields.with(index, Text.nest(text, end - size, end, Text.DEEP)));
                    return;
                }
            }
        }
    }
}
