package crsjvm;

import java.lang.management.*;

/** Ends a run that hangs, without a new JVM where it can. */
final class Watchdog extends Thread {
    private static final long TICK_MILLIS = 100;
    private static final int WAITING_TICKS = 100;
    private static final int AGAIN = 70;

    private final Thread runner = Thread.currentThread();
    private volatile String input;
    private volatile long runs;
    private volatile Finding hang;
    private final long cpuNanos = Long.parseLong(Plan.one("hang_millis")) * 1_000_000;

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

    Finding takeHang() {
        Finding taken = hang;
        if (taken != null) {
            hang = null;
            Thread.interrupted();
        }
        return taken;
    }

    @Override
    public void run() {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long seen = -1, since = 0;
        for (int ticks = 0; ; ticks++) {
            try {
                sleep(TICK_MILLIS);
            } catch (InterruptedException ignored) {
                continue;
            }
            // Processor time, so that a busy machine does not make a hang of a quick input.
            long used = clock.getThreadCpuTime(runner.getId());
            long state = runs + Weaver.classesLoaded;
            if (state != seen || input == null) {
                seen = state;
                since = used;
                ticks = 0;
            } else if (used - since > cpuNanos || ticks > WAITING_TICKS) {
                if (hang != null) abandon("hang");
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
        Tray.write("skip/" + Tray.name(data), why);
        Runtime.getRuntime().halt(AGAIN);
    }
}
