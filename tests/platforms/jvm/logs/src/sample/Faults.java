package sample;

import com.code_intelligence.jazzer.api.FuzzerSecurityIssueCritical;
import com.code_intelligence.jazzer.api.FuzzerSecurityIssueHigh;
import com.code_intelligence.jazzer.api.Jazzer;
import java.lang.reflect.Proxy;
import java.util.List;

/** The input names the fault to commit. */
public class Faults {
    public static void fuzzerTestOneInput(byte[] data) throws Exception {
        commit(new String(data));
    }

    static void commit(String name) throws Exception {
        switch (name) {
            case "command" -> new ProcessBuilder("jazze").start();
            case "sql" -> failing(java.sql.Statement.class, new java.sql.SQLException()).execute("'");
            case "ldap" -> failing(javax.naming.directory.DirContext.class,
                    new javax.naming.directory.InvalidSearchFilterException()).search("", "(", null);
            case "jndi" -> failing(javax.naming.Context.class, null).lookup("ldap://g.co/");
            case "xpath" -> javax.xml.xpath.XPathFactory.newInstance().newXPath().compile("a['");
            case "script" -> failing(javax.script.ScriptEngine.class, null).eval("\"jaz\"+\"zer\"");
            case "reflection" -> Class.forName("jaz.Zer").getConstructor().newInstance();
            case "library" -> System.loadLibrary("jazzer_honeypot");
            case "path" -> new java.io.FileInputStream("../jazzer-traversal");
            case "ssrf" -> new java.net.Socket("localhost", 9);
            case "regex" -> java.util.regex.Pattern.compile("(");
            case "fork_overflow" -> report("Integer Overflow");
            case "fork_path" -> report("File read/write hook path: /tmp/jazzer-traversal");
            case "fork_old_command" -> report("OSCommandInjection");
            case "custom" -> throw new FuzzerSecurityIssueHigh("sum differs at " + System.nanoTime());
            case "plain" -> Integer.parseInt(name);
            case "caused" -> wrap();
            case "lambda" -> List.of(1).forEach(each -> new Inner(each));
            case "recursion" -> ping(0);
            case "memory" -> System.out.println(new long[Integer.MAX_VALUE - 8].length);
            case "timeout" -> spin();
            default -> { }
        }
    }

    static class Inner {
        Inner(int index) {
            int[] none = {};
            none[index] = 1;
        }
    }

    static void wrap() {
        try {
            new Inner(2);
        } catch (RuntimeException cause) {
            throw new IllegalStateException("wrapped\n\tat the.Message.only(Fake.java:1)!", cause);
        }
    }

    static int ping(int depth) {
        return pong(depth) + 1;
    }

    static int pong(int depth) {
        return ping(depth + 1) + 1;
    }

    static void spin() throws InterruptedException {
        Thread.sleep(600_000);
    }

    /** Stands in for a detector that only the organizers' fork has. */
    static void report(String title) {
        Jazzer.reportFindingFromHook(new FuzzerSecurityIssueCritical(title));
    }

    static <T> T failing(Class<T> type, Exception error) {
        return type.cast(Proxy.newProxyInstance(Faults.class.getClassLoader(), new Class<?>[] {type},
                (proxy, method, arguments) -> { throw error; }));
    }
}
