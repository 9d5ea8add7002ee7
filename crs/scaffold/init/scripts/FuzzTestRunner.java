package crsjunit;

import java.io.ByteArrayInputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.*;
import java.util.*;

/**
 * Runs one fuzz test as JUnit would, but without JUnit's engine, which takes over the whole JVM.
 * Annotations are known by name, so any version of JUnit 5 or later will do.
 */
public final class FuzzTestRunner {
    private static final String JUNIT = "org.junit.jupiter.api.";
    private static final String JAZZER = "com.code_intelligence.jazzer.";
    private static final String ASSERTING =
            "(org\\.(junit|opentest4j|assertj|hamcrest)|junit|com\\.google\\.common\\.truth|java|jdk)\\..*";

    /** The test's class, after those that it is nested in. */
    private final List<Class<?>> classes = new ArrayList<>();

    private final Map<String, List<Method>> lifecycles = new HashMap<>();
    private Method test;
    private boolean perExecution;
    private Object mutator;
    private Method decode;
    private Method decoded;
    private Method forget;
    private List<Object> instances;

    /** A test that cannot be set up ends the JVM, so that this is not taken for a finding. */
    public FuzzTestRunner(Class<?> type, String name) {
        try {
            find(type, name);
            checkIsPlain();
            if (hasTypedParameters()) makeMutator();
            setUp();
        } catch (Throwable failed) {
            Throwable cause = failed instanceof InvocationTargetException ? failed.getCause() : failed;
            String why = cause instanceof Unsupported ? cause.getMessage() : "its set-up threw " + cause;
            System.err.println("cannot start: " + why.substring(0, Math.min(why.length(), 250)));
            Runtime.getRuntime().halt(1);
        }
    }

    public void run(Object input) throws Throwable {
        Object[] arguments = mutator == null ? new Object[] {input} : arguments((byte[]) input);
        if (arguments == null) return;
        try {
            if (perExecution) {
                instantiate();
                callAll("BeforeEach");
            }
            try {
                call(test, instances.get(instances.size() - 1), arguments);
            } finally {
                if (perExecution) callAll("AfterEach");
            }
        } catch (AssertionError failed) {
            throw plain(failed);
        }
    }

    /** Whichever library made it, a failed assertion gets one type, and starts where it stands. */
    private static AssertionError plain(AssertionError failed) {
        StackTraceElement[] stack = failed.getStackTrace();
        int first = 0;
        while (first < stack.length && stack[first].getClassName().matches(ASSERTING)) first++;
        AssertionError plain = new AssertionError(String.valueOf(failed.getMessage()));
        plain.setStackTrace(Arrays.copyOfRange(stack, first, stack.length));
        return plain;
    }

    private void find(Class<?> type, String name) throws Exception {
        for (Class<?> each = type; ; each = each.getEnclosingClass()) {
            classes.add(0, each);
            if (!each.isMemberClass() || Modifier.isStatic(each.getModifiers())) break;
        }
        for (Method method : type.getDeclaredMethods()) {
            Annotation mark = annotation(method, JAZZER + "junit.FuzzTest");
            if (mark == null || !method.getName().equals(name)) continue;
            test = method;
            test.setAccessible(true);
            // Older releases of Jazzer have no such element, so its text is asked.
            perExecution = mark.toString().contains("PER_EXECUTION");
        }
        if (test == null) throw new Unsupported("the class has no @FuzzTest called " + name);
    }

    /** Without its extension, a test would fail for reasons that are not the library's. */
    private void checkIsPlain() throws Unsupported {
        List<AnnotatedElement> parts = new ArrayList<>(Collections.singleton(test));
        for (Class<?> type : classes) {
            for (Class<?> each : lineage(type)) {
                parts.add(each);
                parts.addAll(Arrays.asList(each.getDeclaredFields()));
            }
        }
        for (AnnotatedElement part : parts) {
            for (Annotation mark : part.getAnnotations()) {
                if (needsExtension(mark.annotationType(), new HashSet<>())) {
                    String name = mark.annotationType().getSimpleName();
                    throw new Unsupported("@" + name + " needs a JUnit extension, and none is run");
                }
            }
        }
    }

    private static boolean needsExtension(Class<?> mark, Set<Class<?>> seen) {
        String name = mark.getName();
        if (name.startsWith(JUNIT + "extension.") || name.equals(JUNIT + "io.TempDir")) return true;
        if (name.startsWith("org.junit.") || name.startsWith(JAZZER) || !seen.add(mark)) return false;
        for (Annotation meta : mark.getAnnotations()) {
            if (needsExtension(meta.annotationType(), seen)) return true;
        }
        return false;
    }

    private boolean hasTypedParameters() {
        if (test.getParameterCount() > 1) return true;
        Class<?> type = test.getParameterTypes()[0];
        if (type != byte[].class) return !type.getName().equals(JAZZER + "api.FuzzedDataProvider");
        return annotation(test.getAnnotatedParameterTypes()[0], JAZZER + "mutation.annotation.WithLength") != null;
    }

    /** Jazzer's mutation framework reads the arguments, so an input is also one for the test. */
    private void makeMutator() throws Exception {
        Class<?> type = Class.forName(JAZZER + "mutation.ArgumentsMutator");
        try {
            mutator = type.getMethod("forMethodOrThrow", Method.class, boolean.class).invoke(null, test, false);
        } catch (InvocationTargetException refused) {
            StringJoiner types = new StringJoiner(", ", "(", ")");
            for (Class<?> each : test.getParameterTypes()) types.add(each.getSimpleName());
            throw new Unsupported("Jazzer cannot make the arguments " + types);
        }
        decode = type.getMethod("read", ByteArrayInputStream.class);
        decoded = type.getMethod("getArguments");
        forget = type.getMethod("finishFuzzingIteration");
    }

    /** Null if the input describes an object that its constructor refuses. */
    private Object[] arguments(byte[] input) throws Exception {
        forget.invoke(mutator);
        try {
            decode.invoke(mutator, new ByteArrayInputStream(input));
        } catch (InvocationTargetException refused) {
            return null;
        }
        return (Object[]) decoded.invoke(mutator);
    }

    private void setUp() throws Throwable {
        boolean onInstance = false;
        for (Class<?> type : classes) {
            lifecycle(type, "AfterEach");
            for (Method method : lifecycle(type, "BeforeAll")) {
                if (Modifier.isStatic(method.getModifiers())) call(method, null);
                else onInstance = true;
            }
        }
        instantiate();
        for (int i = 0; i < classes.size(); i++) {
            for (Method method : lifecycle(classes.get(i), "BeforeAll")) {
                if (!Modifier.isStatic(method.getModifiers())) call(method, instances.get(i));
            }
        }
        if (perExecution && onInstance) {
            throw new Unsupported("PER_EXECUTION is not supported with a @BeforeAll that is not static");
        }
        if (!perExecution) callAll("BeforeEach");
    }

    private void instantiate() throws Throwable {
        instances = new ArrayList<>();
        for (Class<?> type : classes) {
            Object[] outer = instances.subList(Math.max(0, instances.size() - 1), instances.size()).toArray();
            Constructor<?> constructor = type.getDeclaredConstructors()[0];
            for (Constructor<?> each : type.getDeclaredConstructors()) {
                if (each.getParameterCount() == outer.length) constructor = each;
            }
            if (constructor.getParameterCount() != outer.length) {
                throw new Unsupported("the constructor has parameters, which only JUnit can give");
            }
            constructor.setAccessible(true);
            instances.add(constructor.newInstance(outer));
        }
    }

    private void callAll(String kind) throws Throwable {
        boolean after = kind.startsWith("After");
        for (int n = 0; n < classes.size(); n++) {
            int i = after ? classes.size() - 1 - n : n;
            for (Method method : lifecycle(classes.get(i), kind)) call(method, instances.get(i));
        }
    }

    /** A class's methods with this annotation, in the order in which JUnit calls them. */
    private List<Method> lifecycle(Class<?> type, String kind) throws Unsupported {
        List<Method> known = lifecycles.get(kind + type.getName());
        if (known != null) return known;
        Map<String, Method> found = new LinkedHashMap<>();
        for (Class<?> each : lineage(type)) {
            Method[] methods = each.getDeclaredMethods();
            Arrays.sort(methods, Comparator.comparing(Method::toString));
            for (Method method : methods) {
                if (method.isSynthetic()) continue;
                if (method.getParameterCount() == 0) found.remove(method.getName());
                if (annotation(method, JUNIT + kind) == null) continue;
                if (method.getParameterCount() > 0) {
                    throw new Unsupported(method.getName() + " has parameters, which only JUnit can give");
                }
                method.setAccessible(true);
                found.put(method.getName(), method);
            }
        }
        known = new ArrayList<>(found.values());
        if (kind.startsWith("After")) Collections.reverse(known);
        lifecycles.put(kind + type.getName(), known);
        return known;
    }

    /** A class, after all its supertypes. */
    private static Set<Class<?>> lineage(Class<?> type) {
        Set<Class<?>> all = new LinkedHashSet<>();
        if (type == null || type == Object.class) return all;
        all.addAll(lineage(type.getSuperclass()));
        for (Class<?> each : type.getInterfaces()) all.addAll(lineage(each));
        all.add(type);
        return all;
    }

    private static Annotation annotation(AnnotatedElement part, String name) {
        for (Annotation mark : part.getAnnotations()) {
            if (mark.annotationType().getName().equals(name)) return mark;
        }
        return null;
    }

    private static void call(Method method, Object instance, Object... arguments) throws Throwable {
        try {
            method.invoke(instance, arguments);
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }

    private static final class Unsupported extends Exception {
        Unsupported(String why) {
            super(why);
        }
    }
}
