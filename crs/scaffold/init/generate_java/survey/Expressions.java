import java.lang.reflect.*;
import java.util.*;
import java.util.stream.*;

/** Java source for arguments and objects. A class is written in braces, to be imported later. */
final class Expressions {
    private static final String UTF_8 = "{java.nio.charset.StandardCharsets}.UTF_8";
    private static final String TEXT = "new String(data, " + UTF_8 + ")";
    private static final String STREAM = "new {java.io.ByteArrayInputStream}(data)";
    private static final String READER = "new {java.io.StringReader}(" + TEXT + ")";

    /** How the fuzzer's `data` becomes each type of input. */
    static final Map<Class<?>, String> INPUTS =
            Map.of(
                    byte[].class, "data",
                    String.class, TEXT,
                    CharSequence.class, TEXT,
                    char[].class, TEXT + ".toCharArray()",
                    java.io.InputStream.class, STREAM,
                    java.io.DataInput.class, "new {java.io.DataInputStream}(" + STREAM + ")",
                    java.io.DataInputStream.class, "new {java.io.DataInputStream}(" + STREAM + ")",
                    java.io.Reader.class, READER,
                    java.io.BufferedReader.class, "new {java.io.BufferedReader}(" + READER + ")",
                    java.nio.ByteBuffer.class, "{java.nio.ByteBuffer}.wrap(data)");

    private static final Map<Class<?>, String> SETTINGS =
            Map.of(
                    java.nio.charset.Charset.class, UTF_8,
                    Locale.class, "{java.util.Locale}.ROOT",
                    boolean.class, "false",
                    java.io.OutputStream.class, "new {java.io.ByteArrayOutputStream}()",
                    java.io.Writer.class, "new {java.io.StringWriter}()");

    private final Program program;
    private final Usage usage;
    private final Map<Class<?>, Optional<String>> instances = new HashMap<>();

    Expressions(Program program, Usage usage) {
        this.program = program;
        this.usage = usage;
    }

    static String name(Class<?> type) {
        Class<?> outer = type.getDeclaringClass();
        return outer == null ? "{" + type.getName() + "}" : name(outer) + "." + type.getSimpleName();
    }

    static boolean isPublic(Class<?> type) {
        return type == null
                || (Modifier.isPublic(type.getModifiers())
                        && type.getCanonicalName() != null
                        && isPublic(type.getDeclaringClass()));
    }

    static boolean isUsable(Executable member) {
        return Modifier.isPublic(member.getModifiers())
                && !member.isSynthetic()
                && !member.isAnnotationPresent(Deprecated.class);
    }

    static boolean isStatic(Member member) {
        return Modifier.isStatic(member.getModifiers());
    }

    static boolean canConstruct(Class<?> type) {
        int flags = type.getModifiers();
        return !Modifier.isAbstract(flags) && (!type.isMemberClass() || Modifier.isStatic(flags));
    }

    static String key(Executable member) {
        String owner = org.objectweb.asm.Type.getInternalName(member.getDeclaringClass());
        return member instanceof Method
                ? Program.key(owner, member.getName(), org.objectweb.asm.Type.getMethodDescriptor((Method) member))
                : Program.key(owner, "<init>", org.objectweb.asm.Type.getConstructorDescriptor((Constructor<?>) member));
    }

    /** In an order that is the same on every JVM. */
    static <T> List<T> sorted(T[] members) {
        return Arrays.stream(members).sorted(Comparator.comparing(Object::toString)).collect(Collectors.toList());
    }

    /** With the input at one place. Null if another parameter has no value that is surely valid. */
    String arguments(Executable member, int input) {
        Class<?>[] types = member.getParameterTypes();
        List<String> values = new ArrayList<>();
        for (int i = 0; i < types.length; i++) {
            if (i != input) {
                values.add(setting(types[i], member.getParameters()[i].getParameterizedType()));
                continue;
            }
            values.add(INPUTS.get(types[i]));
            List<Class<?>> rest = Arrays.asList(types).subList(i + 1, Math.min(i + 3, types.length));
            if (types[i] == byte[].class && rest.equals(List.of(int.class, int.class))) {
                values.addAll(List.of("0", "data.length"));
                i += 2;
            }
        }
        return values.contains(null) ? null : "(" + String.join(", ", values) + ")";
    }

    private String setting(Class<?> type, Type generic) {
        if (type == Class.class) {
            return generic.getTypeName().matches("java.lang.Class<(\\?|\\w+)>") ? "Object.class" : null;
        }
        if (SETTINGS.containsKey(type)) return SETTINGS.get(type);
        return program.classes.containsKey(org.objectweb.asm.Type.getInternalName(type)) ? instance(type) : null;
    }

    /** An object that takes no argument to make, in the way that the tests use most. Or null. */
    String instance(Class<?> type) {
        return instances.computeIfAbsent(type, this::make).orElse(null);
    }

    private Optional<String> make(Class<?> type) {
        Map<String, Integer> ways = new LinkedHashMap<>();
        if (!isPublic(type)) return Optional.empty();
        for (Constructor<?> each : type.getConstructors()) {
            if (canConstruct(type) && isPlain(each)) ways.put("new " + name(type) + "()", usage.calls(key(each)));
        }
        for (Method each : sorted(type.getDeclaredMethods())) {
            if (!isStatic(each) || !isPlain(each)) continue;
            String call = name(type) + "." + each.getName() + "()";
            if (each.getReturnType() == type) ways.put(call, usage.calls(key(each)));
            for (Method last : sorted(each.getReturnType().getMethods())) {
                if (last.getName().equals("build") && last.getReturnType() == type && isPlain(last)) {
                    ways.put(call + ".build()", usage.calls(key(each)));
                }
            }
        }
        for (Field each : sorted(type.getFields())) {
            boolean constant = isStatic(each) && Modifier.isFinal(each.getModifiers());
            if (constant && each.getType() == type) ways.put(name(type) + "." + each.getName(), 0);
        }
        return ways.keySet().stream().max(Comparator.comparing(ways::get));
    }

    private static boolean isPlain(Executable member) {
        return isUsable(member) && member.getParameterCount() == 0 && member.getExceptionTypes().length == 0;
    }
}
