package crsjvm;

import static org.objectweb.asm.Opcodes.*;

import crsjvm.Site.Kind;

import org.objectweb.asm.*;
import org.objectweb.asm.tree.*;

import java.lang.instrument.*;
import java.security.ProtectionDomain;
import java.util.*;

/**
 * Adds calls of Trace to the project's classes, before Jazzer instruments them. It adds no branch,
 * so Jazzer's edges stay as they were. The ASM that it uses is the one inside Jazzer.
 */
public final class Instrumenter implements ClassFileTransformer {
    private static final String OBJECT = "Ljava/lang/Object;";
    private static final Map<String, Kind> COMPARISONS = new HashMap<>();

    static {
        name(Kind.EQUALS, "equals equalsIgnoreCase contentEquals compareTo compareToIgnoreCase");
        name(Kind.PREFIX, "startsWith startsWithIgnoreCase regionMatches");
        name(Kind.SUFFIX, "endsWith endsWithIgnoreCase");
        name(Kind.CONTAINS, "contains containsIgnoreCase indexOf lastIndexOf split replace");
        name(Kind.REGEX, "matches matcher replaceAll replaceFirst");
    }

    /** While classes load, a slow input is not a hang. */
    static volatile int classesLoaded;

    private final Set<String> packages = new HashSet<>(Plan.all("package"));
    private final boolean everyLine = Plan.one("mode").equals("observe");

    public static void premain(String options, Instrumentation jvm) throws Exception {
        Plan.read();
        jvm.addTransformer(new Instrumenter());
    }

    private static void name(Kind kind, String methods) {
        for (String method : methods.split(" ")) COMPARISONS.put(method, kind);
    }

    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] code) {
        if (name == null || loader == null) return null;
        if (!name.contains("$Proxy") && !name.contains("Generated")) classesLoaded++;
        String folder = name.substring(0, name.lastIndexOf('/') + 1);
        if (!packages.contains(folder) || !seesTrace(loader)) return null;
        // The JVM takes an exception from here as "no change", which is right for an odd class.
        ClassNode type = new ClassNode();
        new ClassReader(code).accept(type, 0);
        for (MethodNode method : type.methods) {
            if (method.instructions.size() > 0) instrument(folder + type.sourceFile, method);
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        return writer.toByteArray();
    }

    private static boolean seesTrace(ClassLoader loader) {
        while (loader != null && loader != Trace.class.getClassLoader())
            loader = loader.getParent();
        return loader != null;
    }

    private void instrument(String file, MethodNode method) {
        InsnList code = method.instructions;
        List<String> words = Constants.of(code);
        Map<Integer, Plan.Target> targets = Plan.lines.getOrDefault(file, Collections.emptyMap());
        Map<Integer, Site> lines = new HashMap<>();
        int line = 0;
        boolean lineBegins = false;
        for (AbstractInsnNode step : code.toArray()) {
            if (step instanceof LineNumberNode) {
                line = ((LineNumberNode) step).line;
                lineBegins = everyLine || targets.containsKey(line);
            }
            if (step.getOpcode() < 0) continue;
            if (lineBegins) {
                Site site = lines.computeIfAbsent(line, at -> Site.add(Kind.LINE, file, at));
                site.words = words;
                // A stack frame names an object under construction by the label of its NEW.
                if (step.getOpcode() == NEW) code.insert(step, call("reach", "", site));
                else code.insertBefore(step, call("reach", "", site));
                lineBegins = false;
            }
            if (step instanceof MethodInsnNode && !everyLine) {
                watch(method, (MethodInsnNode) step, file, line, words);
            }
        }
        if (!words.isEmpty() && !everyLine) {
            Site site = Site.add(Kind.METHOD, file, 0);
            site.words = words;
            code.insert(call("reach", "", site));
        }
    }

    /** Passes the operands of a sink or a comparison to Trace, by way of spare local variables. */
    private void watch(
            MethodNode method, MethodInsnNode call, String file, int line, List<String> words) {
        boolean constant = call.getPrevious() instanceof LdcInsnNode;
        List<Type> operands = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(call.desc)));
        String owner = call.owner.substring(call.owner.lastIndexOf('/') + 1);
        String sink = Plan.sinks.get(owner + "." + call.name.replace("<init>", "new"));
        if (sink != null && isFixed(call, operands.size(), sink)) sink = null;
        Kind kind = sink != null ? Kind.SINK : comparison(call, owner);
        if (kind == null) return;
        boolean receiver = call.getOpcode() != INVOKESTATIC && !call.name.equals("<init>");
        if (receiver) operands.add(0, Type.getObjectType(call.owner));

        InsnList before = new InsnList(), restore = new InsnList();
        List<Integer> objects = new ArrayList<>();
        int slot = method.maxLocals;
        for (Type operand : operands) {
            before.insert(new VarInsnNode(operand.getOpcode(ISTORE), slot));
            restore.add(new VarInsnNode(operand.getOpcode(ILOAD), slot));
            if (operand.getSort() >= Type.ARRAY) objects.add(slot);
            slot += operand.getSize();
        }
        if (objects.size() < (kind == Kind.SINK || kind == Kind.SWITCH ? 1 : 2)) return;
        Site site = Site.add(kind, file, line);
        site.words = words;
        site.sink = sink;
        int first = objects.get(0), second = objects.get(Math.min(1, objects.size() - 1));
        if (kind == Kind.SINK) {
            for (int each : objects.subList(receiver && second != first ? 1 : 0, objects.size())) {
                before.add(call("sink", OBJECT, site, each));
            }
        } else if (kind == Kind.LOOKUP || kind == Kind.STORE || owner.equals("Pattern")) {
            before.add(call("compare", OBJECT + OBJECT, site, second, first));
        } else {
            before.add(call("compare", OBJECT + OBJECT, site, first, second));
        }
        before.add(restore);
        method.instructions.insertBefore(call, before);

        String result = Type.getReturnType(call.desc).getDescriptor();
        boolean table =
                kind == Kind.LOOKUP || !constant && (kind == Kind.EQUALS || kind == Kind.PREFIX);
        if (table && (result.equals("Z") || result.startsWith("L"))) {
            InsnList after =
                    call("matched", (result.equals("Z") ? "Z" : OBJECT) + OBJECT, site, second);
            after.insert(new InsnNode(DUP));
            method.instructions.insert(call, after);
        }
    }

    /** Whether no input can change what the sink acts on. */
    private static boolean isFixed(MethodInsnNode call, int arguments, String sink) {
        AbstractInsnNode last = call.getPrevious();
        if (arguments == 1) return last instanceof LdcInsnNode;
        // The second argument of these is a text, a replacement or flags.
        boolean onePush = last != null && last.getOpcode() > NOP && last.getOpcode() <= ALOAD;
        return arguments == 2
                && sink.equals("regular expression")
                && onePush
                && last.getPrevious() instanceof LdcInsnNode;
    }

    private static Kind comparison(MethodInsnNode call, String owner) {
        if (owner.equals("String") && call.name.equals("hashCode")) return Kind.SWITCH;
        if (owner.equals("Enum") && call.name.equals("valueOf")) return Kind.LOOKUP;
        boolean table = owner.endsWith("Map") || owner.endsWith("Set") || owner.endsWith("List");
        if ((table || owner.equals("Properties")) && call.owner.startsWith("java/")) {
            if (call.name.matches("put|putIfAbsent|setProperty")) return Kind.STORE;
            boolean asks = call.name.startsWith("get") || call.name.startsWith("contains");
            return asks && call.desc.startsWith("(Ljava/lang/") ? Kind.LOOKUP : null;
        }
        boolean text =
                owner.startsWith("String")
                        || owner.equals("Pattern")
                        || owner.equals("Objects")
                        || owner.equals("Object");
        return text ? COMPARISONS.get(call.name) : null;
    }

    private static InsnList call(String name, String parameters, Site site, int... locals) {
        InsnList code = new InsnList();
        for (int local : locals) code.add(new VarInsnNode(ALOAD, local));
        code.add(new LdcInsnNode(site.id));
        code.add(
                new MethodInsnNode(
                        INVOKESTATIC, "crsjvm/Trace", name, "(" + parameters + "I)V", false));
        return code;
    }
}
