package crsjvm;

import java.util.*;

/** An input that is worth changing. */
final class Entry {
    final String data;

    /** The methods with constants that it runs. */
    final List<Site> methods = new ArrayList<>();

    /** The suspect line or sink that it was among the first to reach. */
    Site focus;

    Fields fields;
    double urgency;
    long spentNanos;

    Entry(String data) {
        this.data = data;
    }
}
