package crsjvm;

import java.io.*;
import java.security.*;
import java.util.*;

/** The target class that Jazzer is given. It runs the challenge's harness as the plan says. */
public final class Driver {
    private static Search search;

    public static void fuzzerInitialize() {
        try {
            MessageDigest printed = Exchange.sha1();
            OutputStream nowhere =
                    new OutputStream() {
                        @Override
                        public void write(int one) {}

                        @Override
                        public void write(byte[] some, int start, int length) {}
                    };
            String mode = Plan.one("mode");
            System.setErr(new PrintStream(nowhere));
            System.setOut(
                    new PrintStream(
                            mode.equals("observe")
                                    ? new DigestOutputStream(nowhere, printed)
                                    : nowhere));
            Harness harness = new Harness();
            if (mode.equals("shrink")) {
                shrink(harness);
            } else if (mode.equals("screen") || mode.equals("observe")) {
                runEach(harness, printed);
            } else {
                search = new Search(harness);
                search.load(mode.equals("fuzz"));
                if (mode.equals("fuzz")) return;
            }
            finish();
        } catch (Throwable failed) {
            fail(failed);
        }
    }

    public static void fuzzerTestOneInput(byte[] data) {
        try {
            search.step(Text.of(data));
        } catch (OutOfMemoryError leaked) {
            // The harness has kept what it allocated. The next round has a new JVM.
            search = null;
            finish();
        } catch (Throwable failed) {
            fail(failed);
        }
    }

    private static void fail(Throwable failed) {
        while (failed.getCause() != null) failed = failed.getCause();
        StackTraceElement[] stack = failed.getStackTrace();
        Exchange.say(failed + " at " + Arrays.asList(stack).subList(0, Math.min(4, stack.length)));
        Runtime.getRuntime().halt(1);
    }

    static void finish() {
        Exchange.say("finished");
        Runtime.getRuntime().halt(0);
    }

    /** Writes a report for each input with a finding, and the line counts of the others. */
    private static void runEach(Harness harness, MessageDigest printed) {
        long[] totals = new long[Site.MOST];
        StringBuilder output = new StringBuilder();
        Set<String> skipped = new HashSet<>(Exchange.list("skip"));
        for (int number = 0, count = Exchange.list("inputs").size(); number < count; number++) {
            String data = Exchange.read("inputs/" + number);
            printed.reset();
            Finding finding =
                    skipped.contains(Exchange.name(data))
                            ? Finding.hang(new StackTraceElement[0])
                            : harness.run(data);
            if (finding != null) {
                Exchange.write("reports/" + number, finding.report());
                continue;
            }
            output.append(Text.of(printed.digest()));
            for (int i = 0; i < Trace.touchedCount; i++) {
                totals[Trace.touched[i]] += Trace.counts[Trace.touched[i]];
            }
        }
        Site.writeLines(site -> totals[site.id]);
        Exchange.write("output", Exchange.name(output.toString()));
    }

    private static void shrink(Harness harness) {
        String data = Exchange.read("inputs/0");
        Finding wanted = Exchange.list("skip").isEmpty() ? harness.run(data) : null;
        if (wanted == null || wanted.isHang) return;
        long deadline = System.nanoTime() + (long) (Double.parseDouble(Plan.one("seconds")) * 1e9);
        for (int before = Integer.MAX_VALUE; data.length() < before; ) {
            before = data.length();
            data =
                    Text.shrink(
                            data,
                            less -> {
                                Finding found =
                                        less.isEmpty() || System.nanoTime() > deadline
                                                ? null
                                                : harness.run(less);
                                return found != null && found.key.equals(wanted.key);
                            });
            Exchange.write("shrunk", data);
        }
    }
}
