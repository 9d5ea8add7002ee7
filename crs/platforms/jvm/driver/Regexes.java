package crsjvm;

/** Makes up a string that a regular expression is likely to match. */
final class Regexes {
    private final String pattern;
    private int at;

    private Regexes(String pattern) {
        this.pattern = pattern;
    }

    static String sample(String pattern) {
        try {
            return pattern.length() > 400 ? "" : Text.raw(new Regexes(pattern).choice());
        } catch (IndexOutOfBoundsException | NumberFormatException malformed) {
            return "";
        }
    }

    private boolean take(String piece) {
        boolean there = pattern.startsWith(piece, at);
        if (there) at += piece.length();
        return there;
    }

    private String choice() {
        String chosen = sequence();
        for (int seen = 2; take("|"); seen++) {
            String other = sequence();
            if (Text.oneIn(seen)) chosen = other;
        }
        return chosen;
    }

    private String sequence() {
        StringBuilder all = new StringBuilder();
        while (at < pattern.length()
                && "|)".indexOf(pattern.charAt(at)) < 0
                && all.length() < 999) {
            all.append(Text.repeat(atom(), times()));
        }
        return all.toString();
    }

    private int times() {
        int times;
        if (take("?") || take("*")) times = Text.below(2);
        else if (take("+")) times = 1 + Text.below(3);
        else if (take("{")) times = Math.min(64, Integer.parseInt(until("}").split(",")[0]));
        else return 1;
        if (!take("?")) take("+");
        return times;
    }

    private String until(String end) {
        String inside = pattern.substring(at, pattern.indexOf(end, at));
        at += inside.length() + end.length();
        return inside;
    }

    private String atom() {
        if (take("(")) return group();
        if (take("[")) return member();
        if (take("\\Q")) return until("\\E");
        if (take("\\")) return escaped();
        char c = pattern.charAt(at++);
        return c == '^' || c == '$' ? "" : c == '.' ? "a" : String.valueOf(c);
    }

    private String group() {
        boolean looks = take("?=") || take("?!") || take("?<=") || take("?<!");
        if (!looks && take("?<")) until(">");
        else if (!looks && take("?")) {
            while (":>)".indexOf(pattern.charAt(at)) < 0) at++;
            if (!take(":")) take(">");
        }
        String inside = choice();
        take(")");
        return looks ? "" : inside;
    }

    private String member() {
        boolean negated = take("^");
        String chosen = "";
        for (int seen = 1; !take("]") || seen == 1; seen++) {
            String one = take("\\") ? escaped() : String.valueOf(pattern.charAt(at++));
            if (!pattern.startsWith("-]", at) && take("-")) at++;
            if (Text.oneIn(seen)) chosen = one;
        }
        return negated ? "a" : chosen;
    }

    private String escaped() {
        char c = pattern.charAt(at++);
        if ((c == 'p' || c == 'P') && take("{")) return until("}").contains("Digit") ? "1" : "a";
        int known = "dDwWsShtnrR".indexOf(c);
        if (known >= 0) return String.valueOf("1aa- a \t\n\r\n".charAt(known));
        return Text.inWord(c) ? "" : String.valueOf(c);
    }
}
