import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import org.objectweb.asm.*;
import org.objectweb.asm.tree.*;

/** Some compiled classes, and which of their methods calls which. */
final class Program {
    /** The JDK calls these on an object that it is handed. */
    private static final String CALLBACKS = "read|hasNext|next|tryAdvance|run|call|apply|accept";

    final Map<String, ClassNode> classes = new TreeMap<>();

    /** By `key`. */
    final Map<String, MethodNode> methods = new TreeMap<>();

    private final Map<String, List<String>> subtypes = new HashMap<>();
    private final Map<String, Set<String>> callees = new HashMap<>();

    Program(List<String> folders) throws IOException {
        for (String folder : folders) {
            try (Stream<Path> files = Files.walk(Paths.get(folder))) {
                for (Path file : files.sorted().collect(Collectors.toList())) {
                    if (file.toString().endsWith(".class") && Files.isRegularFile(file)) add(file);
                }
            }
        }
    }

    private void add(Path file) throws IOException {
        ClassNode type = new ClassNode();
        try {
            new ClassReader(Files.readAllBytes(file)).accept(type, ClassReader.SKIP_FRAMES);
        } catch (RuntimeException notAClass) {
            return;
        }
        if (classes.putIfAbsent(type.name, type) != null) return;
        for (MethodNode each : type.methods) methods.put(key(type.name, each.name, each.desc), each);
        for (String parent : parents(type)) {
            subtypes.computeIfAbsent(parent, name -> new ArrayList<>()).add(type.name);
        }
    }

    static String key(String owner, String name, String descriptor) {
        return owner + "." + name + descriptor;
    }

    static String owner(String key) {
        return key.substring(0, key.indexOf('.'));
    }

    private static List<String> parents(ClassNode type) {
        List<String> all = new ArrayList<>(type.interfaces);
        if (type.superName != null) all.add(0, type.superName);
        return all;
    }

    /** The method that a class has or inherits, or null if it is not one of ours. */
    String resolve(String owner, String name, String descriptor) {
        if (!classes.containsKey(owner)) return null;
        if (methods.containsKey(key(owner, name, descriptor))) return key(owner, name, descriptor);
        for (String parent : parents(classes.get(owner))) {
            String found = resolve(parent, name, descriptor);
            if (found != null) return found;
        }
        return null;
    }

    /** All that a call may run: the method, and those that override it. */
    Set<String> targets(String owner, String name, String descriptor, boolean virtual) {
        Set<String> found = new TreeSet<>();
        String own = resolve(owner, name, descriptor);
        if (own != null) found.add(own);
        if (virtual && classes.containsKey(owner)) {
            for (String subtype : subtypes.getOrDefault(owner, List.of())) {
                found.addAll(targets(subtype, name, descriptor, true));
            }
        }
        return found;
    }

    Set<String> targets(AbstractInsnNode step) {
        Set<String> found = new TreeSet<>();
        if (step instanceof MethodInsnNode) {
            MethodInsnNode call = (MethodInsnNode) step;
            int how = call.getOpcode();
            boolean virtual = how == Opcodes.INVOKEVIRTUAL || how == Opcodes.INVOKEINTERFACE;
            found.addAll(targets(call.owner, call.name, call.desc, virtual));
        } else if (step instanceof InvokeDynamicInsnNode) {
            for (Object argument : ((InvokeDynamicInsnNode) step).bsmArgs) {
                if (!(argument instanceof Handle)) continue;
                Handle body = (Handle) argument;
                found.addAll(targets(body.getOwner(), body.getName(), body.getDesc(), true));
            }
        }
        return found;
    }

    /** These methods, and all that they may call. */
    Set<String> reach(Collection<String> starts) {
        Set<String> seen = new TreeSet<>(starts);
        for (Deque<String> waiting = new ArrayDeque<>(seen); !waiting.isEmpty(); ) {
            for (String next : callees.computeIfAbsent(waiting.pop(), this::callees)) {
                if (seen.add(next)) waiting.add(next);
            }
        }
        return seen;
    }

    private Set<String> callees(String key) {
        Set<String> found = new HashSet<>();
        for (AbstractInsnNode step : methods.get(key).instructions) {
            found.addAll(targets(step));
            ClassNode made = step.getOpcode() == Opcodes.NEW ? classes.get(((TypeInsnNode) step).desc) : null;
            // Only a hidden class is sure to be made for the sake of its callbacks.
            if (made == null || (made.access & Opcodes.ACC_PUBLIC) != 0) continue;
            for (MethodNode each : made.methods) {
                if (each.name.matches(CALLBACKS)) found.add(key(made.name, each.name, each.desc));
            }
        }
        return found;
    }

    /** How many instructions some methods have. */
    int size(Collection<String> keys) {
        return keys.stream().mapToInt(key -> methods.get(key).instructions.size()).sum();
    }

    Stream<AbstractInsnNode> instructions(Collection<String> keys) {
        return keys.stream().flatMap(key -> Arrays.stream(methods.get(key).instructions.toArray()));
    }
}
