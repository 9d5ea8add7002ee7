package crsjvm;

import java.util.*;

/** What a run raised, if Jazzer would report it and it can matter. */
final class Finding {
    private static final String ISSUE = "FuzzerSecurityIssue";
    private static final String START = "== Java Exception: ";
    private static final String CAUSE = "Caused by: ";
    private static final int CAUSES = 8;

    final StackTraceElement[] stack;

    /** Alike for the inputs of one fault. */
    final String key;

    final boolean isHang;
    final boolean isExhaustion;
    private final String heading;

    private Finding(String heading, String kind, StackTraceElement[] stack) {
        this.heading = heading;
        this.stack = stack;
        this.isHang = kind.equals("hang");
        this.isExhaustion = kind.equals("Stack overflow") || kind.equals("Out of memory");
        this.key = isHang ? kind : kind + places(stack, kind.equals("Stack overflow"));
    }

    static Finding hang(StackTraceElement[] stack) {
        return new Finding("ERROR: libFuzzer: timeout\nThread[main,5,main]", "hang", stack);
    }

    /** Null for a plain exception that the challenge does not list. */
    static Finding of(Throwable thrown) {
        if (thrown instanceof StackOverflowError || thrown instanceof OutOfMemoryError) {
            String title = thrown instanceof OutOfMemoryError ? "Out of memory" : "Stack overflow";
            return new Finding(START + ISSUE + "Low: " + title, title, thrown.getStackTrace());
        }
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < CAUSES; depth++, cause = cause.getCause()) {
            String type = cause.getClass().getName();
            if (type.contains(ISSUE) || isListed((depth == 0 ? START : CAUSE) + cause)) {
                return new Finding(START + cause, type, cause.getStackTrace());
            }
        }
        return null;
    }

    private static boolean isListed(String heading) {
        for (String listed : Plan.all("listed")) {
            if (heading.contains(listed)) return true;
        }
        return false;
    }

    /** The first three places, or of a recursion, the methods that recur. */
    private static String places(StackTraceElement[] stack, boolean recursion) {
        Set<String> seen = new LinkedHashSet<>(), recurring = new TreeSet<>();
        for (int i = recursion ? stack.length / 2 : 0; i < stack.length; i++) {
            String type = stack[i].getClassName();
            if (type.startsWith("java.")
                    || type.startsWith("jdk.")
                    || type.startsWith("sun.")
                    || type.startsWith("com.sun.")
                    || type.startsWith("crsjvm.")
                    || type.startsWith("com.code_intelligence.")
                    || type.startsWith("jaz.")) continue;
            String place =
                    type + ":" + (recursion ? stack[i].getMethodName() : stack[i].getLineNumber());
            if (!seen.add(place)) recurring.add(place);
            if (!recursion && seen.size() == 3) break;
        }
        return (recursion ? recurring : seen).toString();
    }

    /** In the form that Jazzer prints. */
    String report() {
        StringBuilder text = new StringBuilder(heading).append('\n');
        for (StackTraceElement frame : stack) {
            if (!frame.getClassName().startsWith("crsjvm.")) text.append("\tat " + frame + "\n");
        }
        return Text.raw(text.toString());
    }
}
