import java.util.*;
import org.objectweb.asm.*;
import org.objectweb.asm.tree.*;
import org.objectweb.asm.tree.analysis.*;

/**
 * Finds the parameters that go whole into a sink, and so are a path, a command or the like by
 * design. A piece that is cut from an input is not followed: if that reaches a sink, it may be a bug.
 */
final class Flows {
    private static final String SINK = "sink";
    private static final String KEEPS_WHOLE =
            "trim|strip|intern|toString|toLowerCase|toUpperCase|replace(All|First)?|concat|format(ted)?"
                    + "|valueOf|join|getBytes|toCharArray|requireNonNull(Else)?|asList|of|singletonList";
    private static final String HOLDS = "<init>|append|insert|add";

    private final Program program;
    private final Set<String> sinks;

    /** For each parameter, field or instruction, those whose value it may take. */
    private final Map<Object, Set<Object>> origins = new HashMap<>();

    private final Map<AbstractInsnNode, String> parameters = new HashMap<>();
    private final Set<Object> sunk = new HashSet<>(Set.of(SINK));

    /** A sink is a simple class name, a dot, and a method's name or `new`. */
    Flows(Program program, Collection<String> sinks) {
        this.program = program;
        this.sinks = new HashSet<>(sinks);
        program.methods.forEach(this::analyse);
        for (Deque<Object> waiting = new ArrayDeque<>(sunk); !waiting.isEmpty(); ) {
            for (Object origin : origins.getOrDefault(waiting.pop(), Set.of())) {
                if (sunk.add(origin)) waiting.add(origin);
            }
        }
    }

    /** `this` counts as a parameter. */
    boolean reachesSink(String method, int parameter) {
        return sunk.contains(method + "#" + parameter);
    }

    private void analyse(String key, MethodNode method) {
        Frame<SourceValue>[] frames;
        try {
            frames = new Analyzer<>(new Copies(key)).analyze(Program.owner(key), method);
        } catch (AnalyzerException unverifiable) {
            return;
        }
        for (int i = 0; i < frames.length; i++) {
            if (frames[i] == null) continue;
            AbstractInsnNode step = method.instructions.get(i);
            int code = step.getOpcode();
            if (code == Opcodes.PUTFIELD || code == Opcodes.PUTSTATIC) {
                flow(top(frames[i], 1).get(0), field(step));
            } else if (code == Opcodes.AASTORE) {
                store(top(frames[i], 1).get(0), top(frames[i], 3).get(0));
            } else if (code == Opcodes.ARETURN) {
                for (AbstractInsnNode origin : top(frames[i], 1).get(0).insns) {
                    if (origin instanceof FieldInsnNode) link(field(origin), key + "#result");
                }
            } else if (step instanceof MethodInsnNode) {
                call((MethodInsnNode) step, frames[i]);
            } else if (step instanceof InvokeDynamicInsnNode) {
                InvokeDynamicInsnNode site = (InvokeDynamicInsnNode) step;
                List<SourceValue> values = top(frames[i], Type.getArgumentCount(site.desc));
                if (site.name.startsWith("makeConcat")) values.forEach(value -> flow(value, step));
                pass(values, step);
            }
        }
    }

    private void call(MethodInsnNode call, Frame<SourceValue> frame) {
        int first = call.getOpcode() == Opcodes.INVOKESTATIC ? 0 : 1;
        Type[] types = Type.getArgumentTypes(call.desc);
        List<SourceValue> values = top(frame, first + types.length);
        if (program.classes.containsKey(call.owner)) {
            pass(values, call);
            // A helper that returns text may only have checked or tidied it.
            if (call.desc.endsWith(")Ljava/lang/String;") || (first == 0 && call.desc.endsWith("/Object;"))) {
                values.subList(first, values.size()).forEach(value -> flow(value, call));
            }
            return;
        }
        String type = call.owner.substring(call.owner.lastIndexOf('/') + 1);
        if (sinks.contains(type + "." + call.name.replace("<init>", "new"))) {
            for (int i = 0; i < types.length; i++) {
                boolean isName = types[i].getDescriptor().matches("\\[?Ljava/(lang/String|util/List);");
                // The second text of a regular expression's methods is only its subject.
                if (i > 0 && type.matches("String|Pattern")) break;
                if (isName || type.matches("ObjectInputStream|SerializationUtils")) flow(values.get(first + i), SINK);
            }
        } else if (first == 1 && call.name.matches(HOLDS) && call.owner.matches("java/(lang/String|io/|util/).*")) {
            values.subList(1, values.size()).forEach(value -> store(value, values.get(0)));
            flow(values.get(0), call);
        } else if (call.name.matches(KEEPS_WHOLE)) {
            values.forEach(value -> flow(value, call));
        }
    }

    private void pass(List<SourceValue> values, AbstractInsnNode call) {
        for (String target : program.targets(call)) {
            for (int i = 0; i < values.size(); i++) flow(values.get(i), target + "#" + i);
            link(target + "#result", call);
        }
    }

    private void store(SourceValue value, SourceValue holder) {
        for (AbstractInsnNode origin : holder.insns) flow(value, node(origin));
    }

    private void flow(SourceValue value, Object to) {
        for (AbstractInsnNode origin : value.insns) link(node(origin), to);
    }

    private void link(Object from, Object to) {
        origins.computeIfAbsent(to, node -> new HashSet<>()).add(from);
    }

    private Object node(AbstractInsnNode origin) {
        if (origin instanceof FieldInsnNode) return field(origin);
        return parameters.containsKey(origin) ? parameters.get(origin) : origin;
    }

    /** A field may be named through a subclass. */
    private String field(AbstractInsnNode step) {
        FieldInsnNode use = (FieldInsnNode) step;
        ClassNode type = program.classes.get(use.owner);
        while (type != null && type.fields.stream().noneMatch(each -> each.name.equals(use.name))) {
            type = type.superName == null ? null : program.classes.get(type.superName);
        }
        return (type == null ? use.owner : type.name) + ":" + use.name;
    }

    private static List<SourceValue> top(Frame<SourceValue> frame, int count) {
        List<SourceValue> values = new ArrayList<>();
        for (int i = frame.getStackSize() - count; i < frame.getStackSize(); i++) values.add(frame.getStack(i));
        return values;
    }

    /** Sees through variables and casts, to the instruction or the parameter that gave a value. */
    private final class Copies extends SourceInterpreter {
        private final String method;
        private int count;

        Copies(String method) {
            super(Opcodes.ASM9);
            this.method = method;
        }

        @Override
        public SourceValue newParameterValue(boolean isInstanceMethod, int local, Type type) {
            LabelNode mark = new LabelNode();
            parameters.put(mark, method + "#" + count++);
            return new SourceValue(type.getSize(), mark);
        }

        @Override
        public SourceValue copyOperation(AbstractInsnNode step, SourceValue value) {
            return value;
        }

        @Override
        public SourceValue unaryOperation(AbstractInsnNode step, SourceValue value) {
            return step.getOpcode() == Opcodes.CHECKCAST ? value : super.unaryOperation(step, value);
        }
    }
}
