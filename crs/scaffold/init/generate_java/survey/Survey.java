import java.io.*;
import java.lang.reflect.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.*;

/**
 * Lists the calls that a harness could make, likeliest first. It runs none of the library's code.
 * It reads the rows that survey.py writes, and prints those that it reads.
 */
public final class Survey {
    private static final String PARSES =
            "(?i)(try)?(parse|read|decode|deseriali[sz]e|unmarshal|load|from|unpack|decompress|uncompress"
                    + "|inflate|tokeni[sz]e|lex|scan|valueOf|compile|unescape|unquote).*|of|.*(Parse|Decode).*";
    private static final String GOES_ON = "(parse|read|decode|load|next|tokeni[sz]e|scan).*";
    private static final String NAMES_SOMETHING =
            "(?i)(.*(path|file|dir|directory|folder|ur[li]|location|resource|host|command|cmd|class|clazz"
                    + "|regexp?|pattern|sql)(name|str|string|line)?)";
    private static final int SMALLEST = 60;
    private static final int MOST = 100;
    private static final int MOST_SEEDS = 200;
    private static final int MOST_ITEMS = 100_000;

    private final Map<String, List<String>> plan = new HashMap<>();
    private final ClassLoader loader;
    private final Program program;
    private final Usage usage;
    private final Flows flows;
    private final Expressions expressions;

    /** `members` are what the statement calls. It is `bare` if it needs nothing but the input. */
    private final class Call {
        Class<?> type;
        String statement;
        boolean bare;
        final List<Executable> members = new ArrayList<>();
        final Set<Class<?>> refusals = new HashSet<>(Set.of(IllegalArgumentException.class));
        Set<String> reach;
        double score;
    }

    private Survey(Path rows) throws IOException {
        for (String row : Files.readAllLines(rows)) {
            String[] parts = row.split("\t", 2);
            plan.computeIfAbsent(parts[0], kind -> new ArrayList<>()).add(parts[1]);
        }
        List<URL> urls = new ArrayList<>();
        for (String entry : rows("library")) urls.add(new File(entry).toURI().toURL());
        loader = new URLClassLoader(urls.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
        program = new Program(rows("library").stream().filter(p -> new File(p).isDirectory()).collect(Collectors.toList()));
        usage = new Usage(program, new Program(rows("tests")));
        flows = new Flows(program, rows("sink"));
        expressions = new Expressions(program, usage);
    }

    public static void main(String[] args) throws IOException {
        Survey survey = new Survey(Paths.get(args[0]));
        try (PrintStream out = new PrintStream(args[1], "UTF-8")) {
            survey.calls().stream()
                    .sorted(Comparator.comparing(call -> -call.score))
                    .limit(MOST)
                    .forEach(call -> survey.print(call, out));
        }
    }

    private List<String> rows(String kind) {
        return plan.getOrDefault(kind, List.of());
    }

    private List<Call> calls() {
        Set<String> offered = new HashSet<>(rows("class"));
        List<Call> calls = new ArrayList<>();
        for (String name : program.classes.keySet()) {
            if (!offered.contains(name.split("\\$")[0])) continue;
            try {
                Class<?> type = Class.forName(name.replace('/', '.'), false, loader);
                if (!Expressions.isPublic(type) || Throwable.class.isAssignableFrom(type)) continue;
                if (type.isAnnotationPresent(Deprecated.class)) continue;
                List<Executable> members = new ArrayList<>(Expressions.sorted(type.getMethods()));
                if (Expressions.canConstruct(type)) members.addAll(Expressions.sorted(type.getConstructors()));
                members.stream().map(member -> call(type, member)).filter(Objects::nonNull).forEach(calls::add);
            } catch (ClassNotFoundException | LinkageError | TypeNotPresentException incomplete) {
                // It needs an optional library.
            }
        }
        return calls;
    }

    private Call call(Class<?> type, Executable member) {
        String key = Expressions.key(member);
        Class<?>[] types = member.getParameterTypes();
        int[] inputs = IntStream.range(0, types.length).filter(i -> Expressions.INPUTS.containsKey(types[i])).toArray();
        if (inputs.length != 1 || !Expressions.isUsable(member) || !program.methods.containsKey(key)) return null;
        boolean isStatic = Expressions.isStatic(member), constructs = member instanceof Constructor;
        boolean parses = constructs || member.getName().matches(PARSES);
        if (!parses && !(isStatic && usage.calls(key) > 0)) return null;
        if (isStatic && member.getDeclaringClass() != type) return null;
        String arguments = expressions.arguments(member, inputs[0]);
        String target = isStatic || constructs ? Expressions.name(type) : expressions.instance(type);
        if (arguments == null || target == null) return null;
        String owner = type.getName().replace('.', '/');
        Set<String> bodies = constructs ? Set.of(key) : bodies(owner, key, !isStatic);
        if (bodies.stream().anyMatch(body -> namesSomething(body, member, inputs[0]))) return null;

        Call call = new Call();
        call.type = type;
        call.members.add(member);
        call.statement = constructs ? "new " + target + arguments : target + "." + member.getName() + arguments;
        call.bare = (isStatic || constructs) && types.length == 1;
        call.reach = program.reach(bodies);
        consume(call, constructs ? type : ((Method) member).getReturnType());
        if (program.size(call.reach) < SMALLEST || endsTheJvm(call.reach)) return null;
        if (types[inputs[0]] == java.nio.ByteBuffer.class) call.refusals.add(java.nio.BufferUnderflowException.class);
        call.score = program.size(call.reach) * (!parses ? 0.3 : constructs ? 0.7 : 1);
        call.score *= (usage.calls(key) > 0 ? 2 : 1) * (call.bare ? 1.2 : 1);
        return call;
    }

    private Set<String> bodies(String owner, String key, boolean virtual) {
        MethodNode method = program.methods.get(key);
        return program.targets(owner, method.name, method.desc, virtual);
    }

    /** Whether the input is a path, an address, a command or the like by design. */
    private boolean namesSomething(String body, Executable member, int input) {
        int first = Expressions.isStatic(member) ? 0 : 1, slot = first;
        if (flows.reachesSink(body, first + input)) return true;
        Class<?>[] types = member.getParameterTypes();
        if (!CharSequence.class.isAssignableFrom(types[input])) return false;
        if (member instanceof Method && member.getName().matches(NAMES_SOMETHING)) return true;
        for (int i = 0; i < input; i++) slot += org.objectweb.asm.Type.getType(types[i]).getSize();
        List<LocalVariableNode> variables = program.methods.get(body).localVariables;
        for (LocalVariableNode each : variables == null ? List.<LocalVariableNode>of() : variables) {
            if (each.index == slot && each.name.matches(NAMES_SOMETHING)) return true;
        }
        return false;
    }

    private boolean endsTheJvm(Set<String> reach) {
        return program.instructions(reach)
                .filter(step -> step instanceof MethodInsnNode)
                .map(step -> ((MethodInsnNode) step).owner + "." + ((MethodInsnNode) step).name)
                .anyMatch(name -> name.matches("java/lang/(System|Runtime)\\.(exit|halt)"));
    }

    /** A parser or a stream that has only been made has read nothing, so it is set going. */
    private void consume(Call call, Class<?> result) {
        String owner = result.getName().replace('.', '/'), made = call.statement;
        call.statement += ";";
        if (!Expressions.isPublic(result) || !program.classes.containsKey(owner)) return;
        Set<String> own = call.reach;
        int best = 2 * program.size(own);
        for (Method next : Expressions.sorted(result.getMethods())) {
            String key = Expressions.key(next), statement = statement(result, made, next);
            if (statement == null || !Expressions.isUsable(next) || !program.methods.containsKey(key)) continue;
            Set<String> reach = program.reach(bodies(owner, key, true));
            reach.addAll(own);
            int worth = program.size(reach) * (usage.calls(key) > 0 ? 5 : 4) / 4;
            if (worth <= best) continue;
            best = worth;
            call.reach = reach;
            call.statement = statement;
            call.bare = false;
            call.members.subList(1, call.members.size()).clear();
            call.members.add(next);
        }
        if (call.statement.contains("stream.read()")) call.refusals.add(IOException.class);
    }

    /** Loops are bounded, since a small input may rightly stand for an endless result. */
    private static String statement(Class<?> result, String made, Method next) {
        if (next.getParameterCount() > 0 || Expressions.isStatic(next)) return null;
        String name = next.getName(), loop = "for (int i = 0; i < " + MOST_ITEMS + " && ";
        for (Class<?> stream : List.of(InputStream.class, Reader.class)) {
            if (name.equals("read") && stream.isAssignableFrom(result)) {
                return Expressions.name(stream) + " stream = " + made + ";\n"
                        + loop + "stream.read() != -1; i++) {\n    // Reading is what parses.\n}";
            }
        }
        boolean iterable = name.equals("iterator") && Iterable.class.isAssignableFrom(result);
        if (iterable || (name.equals("next") && Iterator.class.isAssignableFrom(result))) {
            return "{java.util.Iterator}<?> items = " + made + (iterable ? ".iterator()" : "") + ";\n"
                    + loop + "items.hasNext(); i++) {\n    items.next();\n}";
        }
        return name.matches(GOES_ON) ? made + "." + name + "();" : null;
    }

    /** What is declared or documented, and what the library throws of its own accord. */
    private void addRefusals(Call call) {
        for (Executable member : call.members) {
            call.refusals.addAll(Arrays.asList(member.getExceptionTypes()));
            addDocumented(call, member, member.getDeclaringClass());
        }
        program.instructions(call.reach)
                .filter(step -> step.getOpcode() == Opcodes.NEW)
                .map(step -> ((TypeInsnNode) step).desc.replace('/', '.'))
                .filter(name -> !rows("fault").contains(name))
                .distinct()
                .forEach(name -> addUnchecked(call, name));
        // No harness passes null, so this is never a refusal.
        call.refusals.remove(NullPointerException.class);
    }

    /** A method inherits the Javadoc of those that it overrides. */
    private void addDocumented(Call call, Executable member, Class<?> type) {
        if (type == null) return;
        String owner = type.getName().replace('.', '/').split("\\$")[0];
        String name = member instanceof Method ? member.getName() : call.type.getSimpleName();
        String start = String.join("\t", owner, name, "" + member.getParameterCount(), "");
        for (String row : rows("documented")) {
            if (row.startsWith(start)) addUnchecked(call, row.substring(start.length()));
        }
        addDocumented(call, member, type.getSuperclass());
        for (Class<?> each : type.getInterfaces()) addDocumented(call, member, each);
    }

    private void addUnchecked(Call call, String name) {
        try {
            Class<?> type = Class.forName(name, false, loader);
            boolean own = program.classes.containsKey(name.replace('.', '/'));
            if (RuntimeException.class.isAssignableFrom(type) || (own && Error.class.isAssignableFrom(type))) {
                Class<?> visible = type;
                while (!Expressions.isPublic(visible)) visible = visible.getSuperclass();
                boolean tooBroad = visible == Error.class || visible == RuntimeException.class;
                if (visible == type || !tooBroad) call.refusals.add(visible);
            }
        } catch (ClassNotFoundException | LinkageError unknown) {
            // The documentation's name was meant in another package.
        }
    }

    private void print(Call call, PrintStream out) {
        addRefusals(call);
        Executable first = call.members.get(0);
        String verb = first instanceof Method ? first.getName() : "";
        String types = Arrays.stream(first.getParameterTypes()).map(Class::getSimpleName).collect(Collectors.joining(", "));
        out.println(String.join("\t", "call", call.type.getName(), verb, types, "" + call.bare, call.statement.replace('\n', '\t')));
        for (Class<?> refusal : call.refusals) {
            out.print("refusal");
            for (Class<?> each = refusal; each != Object.class; each = each.getSuperclass()) {
                if (Expressions.isPublic(each)) out.print("\t" + Expressions.name(each));
            }
            out.println();
        }
        for (String method : call.reach) {
            // A package and a number stand for the method, or a large library's list would be huge.
            String home = method.substring(0, Program.owner(method).lastIndexOf('/') + 1);
            out.println("reach\t" + home + Integer.toHexString(method.hashCode()) + "\t" + program.size(List.of(method)));
        }
        usage.texts(Expressions.key(first)).stream()
                .filter(text -> !text.isEmpty())
                .limit(MOST_SEEDS)
                .forEach(text -> out.println("seed\t" + Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8))));
    }
}
