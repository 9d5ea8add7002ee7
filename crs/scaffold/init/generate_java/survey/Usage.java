import java.util.*;
import org.objectweb.asm.tree.*;

/** How the compiled tests call the library. */
final class Usage {
    private final Map<String, Integer> calls = new HashMap<>();

    /** By class and name, since the overloads of a method read the same inputs. */
    private final Map<String, Set<String>> texts = new HashMap<>();

    Usage(Program library, Program tests) {
        tests.methods.forEach(
                (key, test) -> {
                    if (library.classes.containsKey(Program.owner(key))) return;
                    Set<String> constants = new LinkedHashSet<>(), called = new HashSet<>();
                    for (AbstractInsnNode step : test.instructions) {
                        Object constant = step instanceof LdcInsnNode ? ((LdcInsnNode) step).cst : null;
                        if (constant instanceof String) constants.add((String) constant);
                        for (String target : library.targets(step)) calls.merge(target, 1, Integer::sum);
                        // A test often hands its text to a helper, which makes the call.
                        tests.instructions(tests.targets(step))
                                .forEach(inner -> called.addAll(library.targets(inner)));
                        called.addAll(library.targets(step));
                    }
                    for (String target : called) {
                        texts.computeIfAbsent(name(target), name -> new LinkedHashSet<>()).addAll(constants);
                    }
                });
    }

    int calls(String method) {
        return calls.getOrDefault(method, 0);
    }

    /** The strings of the tests that call a method. */
    Set<String> texts(String method) {
        return texts.getOrDefault(name(method), Set.of());
    }

    private static String name(String method) {
        return method.substring(0, method.indexOf('('));
    }
}
