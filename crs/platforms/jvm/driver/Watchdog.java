package crsjvm;

import java.lang.management.*;

/** Ends a run that hangs, without a new JVM where it can. */
final class Watchdog extends Thread {
    private static final long TICK_MILLIS = 50;
    private static final int WAITING_TICKS = 200;
    private static final long LEAST_NANOS = 100_000_000;
    private static final int AGAIN = 70;

    private final Thread runner = Thread.currentThread();
    private volatile String input;
    private int waitingTicks = WAITING_TICKS;
    private volatile long runs;
    private volatile Finding hang;
    private long cpuNanos = Long.parseLong(Plan.one("hang_millis")) * 1_000_000;

    Watchdog() {
        setDaemon(true);
        // The project may call System.exit. The next JVM must not run that input again.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> abandon("exit")));
    }

    void enter(String data) {
        runs++;
        input = data;
    }

    synchronized void leave() {
        input = null;
    }

    /** A stop that was sent as the run ended has to arrive before the driver goes on. */
    void awaitStop() throws InterruptedException {
        if (hang != null) sleep(TICK_MILLIS);
    }

    Finding takeHang() {
        Finding taken = hang;
        if (taken != null) {
            leave();
            hang = null;
            Thread.interrupted();
        }
        return taken;
    }

    @Override
    public void run() {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long seen = -1, since = 0, usedBefore = 0;
        for (int ticks = 0; ; ticks++) {
            try {
                sleep(TICK_MILLIS);
            } catch (InterruptedException ignored) {
                continue;
            }
            // Processor time, so that a busy machine does not make a hang of a quick input.
            long used = clock.getThreadCpuTime(runner.getId());
            // Only ticks in a row with no work at all count as waiting.
            if (used != usedBefore) ticks = 0;
            usedBefore = used;
            long state = runs + Instrumenter.classesLoaded;
            if (state != seen || input == null) {
                seen = state;
                since = used;
                ticks = 0;
            } else if (used - since > cpuNanos || ticks > waitingTicks) {
                if (hang != null) abandon("hang");
                if (Plan.one("mode").equals("fuzz")) {
                    // A harness that hangs once will do so often, and must not hold up the search.
                    cpuNanos = Math.max(cpuNanos / 2, LEAST_NANOS);
                    waitingTicks = Math.max(waitingTicks / 2, WAITING_TICKS / 10);
                }
                stopRun(runs);
                since = used;
                ticks = 0;
            }
        }
    }

    private synchronized void stopRun(long run) {
        if (input == null || run != runs) return;
        hang = Finding.hang(runner.getStackTrace());
        try {
            Thread.class.getMethod("stop").invoke(runner);
        } catch (ReflectiveOperationException sinceJava20) {
            runner.interrupt();
        }
    }

    private void abandon(String why) {
        String data = input;
        if (data == null) return;
        Exchange.write("skip/" + Exchange.name(data), why);
        Runtime.getRuntime().halt(AGAIN);
    }
}
