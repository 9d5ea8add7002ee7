package crsjvm;

import static crsjvm.Text.*;

import java.util.*;

/** Random edits of tokens, lines and fields, with the words that suit one input and one target. */
final class Mutator {
    private static final int LONGEST = 8192;
    private static final List<String> GLUE =
            Arrays.asList("", "", " ", "=", ":", "\n", ",", ";", "/", ".", "&", "|", "-", "\"");
    private static final List<String> BRACKETS =
            Arrays.asList("()", "{}", "[]", "<>", "\"\"", "''");
    private static final List<Long> NUMBERS =
            Arrays.asList(
                    0L,
                    1L,
                    -1L,
                    2L,
                    3L,
                    16L,
                    127L,
                    255L,
                    256L,
                    65536L,
                    2147483647L,
                    2147483000L,
                    -2147483648L,
                    4294967295L,
                    Long.MAX_VALUE);
    private static final List<List<String>> TRIGGERS = new ArrayList<>(Plan.triggers.values());

    private final Corpus corpus;
    private final Entry entry;
    private final Site site;
    private final Plan.Target target;

    /** `site` is what the entry was picked for, if anything. */
    Mutator(Corpus corpus, Entry entry, Site site) {
        this.corpus = corpus;
        this.entry = entry;
        this.site = site;
        this.target = site != null && site.target != null ? site.target : any(Plan.targets);
    }

    String next() {
        Fields fields = corpus.fields(entry);
        List<Integer> numbers = fields.indexes(true), texts = fields.indexes(false);
        for (int edits = 1 + below(1 + below(4)); edits > 0; edits--) {
            if (!numbers.isEmpty() && oneIn(5)) {
                fields =
                        fields.withNumber(
                                any(numbers), oneIn(4) ? number() : below(oneIn(2) ? 12 : 256));
            } else {
                int index = any(texts);
                String text = edit(fields.get(index));
                if (text.length() <= Math.max(LONGEST, entry.data.length()))
                    fields = fields.with(index, text);
            }
        }
        if (oneIn(500) && corpus.affordsHuge()) {
            int index = any(texts);
            fields = fields.with(index, deepen(fields.get(index)));
        }
        String data = fields.encode();
        // A harness that loops over commands takes the two inputs' commands in turn.
        return !numbers.isEmpty() && oneIn(20) ? join(fields) : data;
    }

    private String join(Fields fields) {
        String other = partner().data, own = fields.encode();
        int tail = 0;
        for (int index : fields.indexes(true)) tail += fields.get(index).length();
        return other.length() > LONGEST
                ? own
                : put(own, own.length() - tail, own.length() - tail, other);
    }

    private String edit(String text) {
        int at = boundary(text), end = end(text, at, below(4));
        int line = text.lastIndexOf('\n', at - 1) + 1;
        switch (below(16)) {
            case 0:
            case 1:
            case 2:
                return put(text, at, end, word());
            case 3:
                return put(text, at, at, any(GLUE) + word() + any(GLUE));
            case 4:
                return put(text, at, end, word() + any(GLUE) + (oneIn(2) ? word() : "a"));
            case 5:
                String pair = any(BRACKETS), inner = oneIn(2) ? text.substring(at, end) : word();
                return put(
                        text,
                        at,
                        end,
                        (oneIn(2) ? word() : "") + pair.charAt(0) + inner + pair.charAt(1));
            case 6:
                return put(text, at, Math.max(end, Math.min(at + 1, text.length())), "");
            case 7:
                return put(text, at, end, piece(text));
            case 8:
                return put(text, at, oneIn(2) ? at : end, piece(partnerText()));
            case 9:
                return put(text, line, line, line(oneIn(4) ? text : partnerText()));
            case 10:
                String other = partnerText(), glue = oneIn(2) ? "\n" : any(GLUE);
                return oneIn(2) ? other + glue + text : text + glue + other;
            case 11:
                return renumber(text, at);
            case 12:
                Codec codec = Codec.any();
                return putCounted(
                        text, at, end, codec.encode(oneIn(2) ? word() : text.substring(at, end)));
            case 13:
                String trigger = oneIn(2) && !TRIGGERS.isEmpty() ? any(any(TRIGGERS)) : word();
                return putCounted(text, at, end, Codec.any().encode(trigger));
            case 14:
                return put(text, at, at, repeat(piece(text), 1 + below(oneIn(4) ? 40 : 3)));
            default:
                int place = below(text.length());
                char any = (char) (oneIn(4) ? below(256) : ' ' + below(95));
                return put(
                        text,
                        place,
                        Math.min(text.length(), place + below(2)),
                        String.valueOf(any));
        }
    }

    private String deepen(String text) {
        int at = boundary(text), end = Math.min(text.length(), end(text, at, below(2)) + below(4));
        String unit = oneIn(3) ? word() : text.substring(at, end);
        if (unit.length() > 12 || text.length() > LONGEST) return text;
        return nest(put(text, at, end, unit), at, at + unit.length(), DEEP);
    }

    private String renumber(String text, int at) {
        int start = at;
        while (start < text.length() && !Character.isDigit(text.charAt(start))) start++;
        int end = start;
        while (end < text.length() && Character.isDigit(text.charAt(end))) end++;
        if (start == end) end = end(text, start = at, 1);
        return put(text, start, end, String.valueOf(number()));
    }

    private long number() {
        if (target.numbers.isEmpty() || oneIn(2)) return any(NUMBERS);
        return any(target.numbers) + below(3) - 1;
    }

    private String word() {
        int source = below(8);
        if (source < 2 && site != null && !site.words.isEmpty()) return any(site.words);
        if (source < 4 && !target.words.isEmpty()) return any(target.words);
        if (source < 7 && !entry.methods.isEmpty() && !Plan.without("words")) {
            // The constants of a method that few inputs run are the least explored.
            Site one = any(entry.methods), other = any(entry.methods);
            return any((one.visitors < other.visitors ? one : other).words);
        }
        List<String> words = (oneIn(2) ? Plan.targets.get(0) : any(Plan.targets)).words;
        return words.isEmpty() ? "a" : any(words);
    }

    /** Often an input that runs another part of the same commit: a feature may need both. */
    private Entry partner() {
        return target.reached.isEmpty() || oneIn(2)
                ? any(corpus.entries)
                : any(any(target.reached).entries);
    }

    private String partnerText() {
        Fields fields = corpus.fields(partner());
        return fields.get(any(fields.indexes(false)));
    }

    private static String piece(String text) {
        int at = boundary(text);
        int end =
                oneIn(3)
                        ? Math.min(text.length(), at + 1 + below(24))
                        : end(text, at, 1 + below(3));
        return text.substring(at, end);
    }

    private static String line(String text) {
        int start = text.lastIndexOf('\n', below(text.length()) - 1) + 1;
        return text.substring(start, end(text, start, 3)) + "\n";
    }
}
