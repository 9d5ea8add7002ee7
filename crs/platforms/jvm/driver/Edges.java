package crsjvm;

import sun.misc.Unsafe;

import java.lang.reflect.Field;
import java.util.Arrays;

/** Jazzer's edge counters, read as libFuzzer reads them. */
final class Edges {
    int covered;

    /** Whether the last run that was looked at took an edge that none had. */
    boolean newEdge;

    private final Unsafe memory;
    private final long address;
    private final Field size;
    private byte[] seen = new byte[0];

    Edges() throws ReflectiveOperationException {
        Class<?> map = Class.forName("com.code_intelligence.jazzer.runtime.CoverageMap");
        memory = (Unsafe) open(Unsafe.class, "theUnsafe").get(null);
        address = open(map, "countersAddress").getLong(null);
        size = open(map, "currentNumCounters");
    }

    private static Field open(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private int size() {
        try {
            return size.getInt(null);
        } catch (IllegalAccessException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    void clear() {
        memory.setMemory(address, size(), (byte) 0);
    }

    /** Whether an edge was taken for the first time, or a new number of times. */
    boolean absorb() {
        int size = size();
        if (seen.length < size) seen = Arrays.copyOf(seen, size);
        boolean news = newEdge = false;
        for (int word = 0; word < size; word += 8) {
            if (memory.getLong(address + word) == 0) continue;
            for (int edge = word; edge < word + 8; edge++) {
                int count = memory.getByte(address + edge) & 255;
                // Counters wrap, so high counts say little.
                int bucket = count < 3 ? count : count < 8 ? 4 : count < 32 ? 8 : 16;
                if ((bucket & ~seen[edge]) == 0) continue;
                if (seen[edge] == 0) {
                    covered++;
                    newEdge = true;
                }
                seen[edge] |= bucket;
                news = true;
            }
        }
        return news;
    }
}
