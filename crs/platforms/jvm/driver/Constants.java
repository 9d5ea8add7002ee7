package crsjvm;

import org.objectweb.asm.tree.*;

import java.util.*;

/** The strings and characters in a method's code, which are the words that steer it. */
final class Constants {
    private static final int LONGEST = 48;

    static List<String> of(InsnList code) {
        Set<String> words = new LinkedHashSet<>();
        StringBuilder run = new StringBuilder();
        for (AbstractInsnNode step : code.toArray()) {
            if (step instanceof LdcInsnNode && ((LdcInsnNode) step).cst instanceof String) {
                String text = (String) ((LdcInsnNode) step).cst;
                boolean message = text.trim().indexOf(' ') != text.trim().lastIndexOf(' ');
                if (!text.isEmpty() && text.length() <= LONGEST && !message) {
                    words.add(Text.raw(text));
                }
            } else if (step instanceof IntInsnNode && isPrintable(((IntInsnNode) step).operand)) {
                // As in `c == '$' && next == '{'`.
                run.append((char) ((IntInsnNode) step).operand);
                for (int n = 1; n <= Math.min(3, run.length()); n++) {
                    words.add(run.substring(run.length() - n));
                }
            } else if (step instanceof LookupSwitchInsnNode) {
                for (int key : ((LookupSwitchInsnNode) step).keys) addCase(words, key);
            } else if (step instanceof TableSwitchInsnNode) {
                TableSwitchInsnNode table = (TableSwitchInsnNode) step;
                for (int i = 0; i < table.labels.size(); i++) {
                    if (table.labels.get(i) != table.dflt) addCase(words, table.min + i);
                }
            }
        }
        return new ArrayList<>(words);
    }

    private static void addCase(Set<String> words, int key) {
        if (isPrintable(key)) words.add(String.valueOf((char) key));
    }

    private static boolean isPrintable(int value) {
        return value >= ' ' && value <= '~';
    }
}
