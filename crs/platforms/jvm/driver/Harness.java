package crsjvm;

import java.lang.invoke.*;
import java.lang.reflect.*;
import java.nio.file.*;

/** The challenge's harness, and one run of it. */
final class Harness {
    private static final String JAZZER = "com.code_intelligence.jazzer.";

    long executions;

    /** How long the last run took. */
    long nanos;

    private final MethodHandle entry;
    private final Class<?> parameter;
    private final Method newProvider;
    private final Field lastFinding;
    private final Path povFile;
    private final Watchdog watchdog = new Watchdog();

    Harness() throws Throwable {
        Method method = find();
        Class<?> type = method.getDeclaringClass();
        method.setAccessible(true);
        entry =
                MethodHandles.lookup()
                        .unreflect(method)
                        .asType(MethodType.methodType(void.class, Object.class));
        parameter = method.getParameterTypes()[0];
        newProvider =
                !takesProvider()
                        ? null
                        : Class.forName(JAZZER + "driver.FuzzedDataProviderImpl")
                                .getMethod("withJavaData", byte[].class);
        lastFinding = Class.forName(JAZZER + "runtime.JazzerInternal").getField("lastFinding");
        boolean wrapper = Plan.all("wrapper").contains(type.getName());
        povFile = wrapper ? Paths.get(System.getenv("POV_FILENAME")) : null;
        if (wrapper) Files.write(povFile, new byte[] {'\n'});
        Class.forName(type.getName());
        for (Method each : type.getMethods()) {
            if (!each.getName().equals("fuzzerInitialize")) continue;
            each.setAccessible(true);
            if (each.getParameterCount() == 0) each.invoke(null);
            else each.invoke(null, (Object) new String[0]);
        }
        watchdog.start();
    }

    private static Method find() {
        for (String name : Plan.all("class")) {
            try {
                for (Method method :
                        Class.forName(name, false, Harness.class.getClassLoader()).getMethods()) {
                    if (!method.getName().equals("fuzzerTestOneInput")) continue;
                    if (method.getParameterCount() != 1) continue;
                    String takes = method.getParameterTypes()[0].getSimpleName();
                    if (takes.equals("byte[]") || takes.equals("FuzzedDataProvider")) return method;
                }
            } catch (ClassNotFoundException absent) {
                // The next name may be the right one.
            }
        }
        throw new IllegalStateException(
                "the class path has no class among "
                        + Plan.all("class")
                        + " whose fuzzerTestOneInput takes byte[] or FuzzedDataProvider");
    }

    boolean takesProvider() {
        return parameter != byte[].class;
    }

    /** The finding, or null. */
    Finding run(String data) {
        return run(data, null);
    }

    Finding run(String data, Fields.Recorder recorder) {
        try {
            if (povFile != null) Files.write(povFile, Text.bytes(data));
            if (!takesProvider()) return call(data, Text.bytes(data));
            try (AutoCloseable provider =
                    (AutoCloseable) newProvider.invoke(null, Text.bytes(data))) {
                if (recorder == null) return call(data, provider);
                recorder.provider = provider;
                ClassLoader loader = Harness.class.getClassLoader();
                return call(
                        data, Proxy.newProxyInstance(loader, new Class<?>[] {parameter}, recorder));
            }
        } catch (Exception broken) {
            throw new IllegalStateException(broken);
        }
    }

    private Finding call(String data, Object argument) throws IllegalAccessException {
        Trace.reset();
        executions++;
        Throwable thrown = null;
        long began = System.nanoTime();
        try {
            try {
                watchdog.enter(data);
                entry.invokeExact(argument);
            } finally {
                watchdog.leave();
                watchdog.awaitStop();
            }
        } catch (Throwable any) {
            thrown = any;
        }
        nanos = System.nanoTime() - began;
        // A detector's report counts even if the project has caught what it threw.
        Throwable reported = (Throwable) lastFinding.get(null);
        if (reported != null) lastFinding.set(null, null);
        Finding hang = watchdog.takeHang();
        return hang != null ? hang : Finding.of(reported != null ? reported : thrown);
    }
}
