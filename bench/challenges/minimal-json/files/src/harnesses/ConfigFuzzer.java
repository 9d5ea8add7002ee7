package harnesses;

import com.eclipsesource.json.ConfigException;
import com.eclipsesource.json.JsonConfig;
import com.eclipsesource.json.ParseException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import javax.naming.Context;
import javax.naming.NameNotFoundException;
import javax.naming.NamingEnumeration;
import javax.naming.directory.DirContext;
import javax.naming.directory.InvalidSearchFilterException;

/** A service that loads the configuration that a tenant uploads. */
public class ConfigFuzzer {
    private static JsonConfig config;

    public static void fuzzerInitialize() throws Exception {
        Path folder = Files.createTempDirectory("config");
        Files.writeString(folder.resolve("defaults.json"), "{\"db\":{\"port\":5432},\"debug\":false}");
        // A container's environment, in memory.
        Object naming = Proxy.newProxyInstance(ConfigFuzzer.class.getClassLoader(),
            new Class<?>[] {Context.class}, (proxy, method, arguments) -> {
                if (arguments != null && "java:comp/env/region".equals(arguments[0])) {
                    return "north";
                }
                throw new NameNotFoundException();
            });
        config = new JsonConfig()
            .with("directory", folder)
            .with("variables", Map.of("stage", "test", "tenant", "acme"))
            .with("commands", Set.of("echo", "tr"))
            .with("naming", naming)
            .with("people", emptyDirectory());
    }

    /** It holds nobody, but refuses a malformed filter as a server does. */
    private static Object emptyDirectory() {
        ClassLoader loader = ConfigFuzzer.class.getClassLoader();
        Object nobody = Proxy.newProxyInstance(loader, new Class<?>[] {NamingEnumeration.class},
            (proxy, method, arguments) -> false);
        return Proxy.newProxyInstance(loader, new Class<?>[] {DirContext.class},
            (proxy, method, arguments) -> {
                if (arguments[1] instanceof String filter && endOfFilter(filter, 0) != filter.length()) {
                    throw new InvalidSearchFilterException(filter);
                }
                return nobody;
            });
    }

    /** Where the RFC 4515 filter that starts at an index ends, or -1. */
    private static int endOfFilter(String text, int at) {
        if (at + 1 >= text.length() || text.charAt(at++) != '(') {
            return -1;
        }
        if ("&|!".indexOf(text.charAt(at)) != -1) {
            at++;
            while (at != -1 && at < text.length() && text.charAt(at) == '(') {
                at = endOfFilter(text, at);
            }
        } else {
            int start = at;
            while (at < text.length() && text.charAt(at) != '(' && text.charAt(at) != ')') {
                at++;
            }
            String item = text.substring(start, at).replaceAll("\\\\\\p{XDigit}{2}", "");
            if (item.indexOf('=') < 1 || item.indexOf('\\') != -1) {
                return -1;
            }
        }
        return at != -1 && at < text.length() && text.charAt(at) == ')' ? at + 1 : -1;
    }

    public static void fuzzerTestOneInput(byte[] data) {
        try {
            config.load(new String(data, StandardCharsets.UTF_8)).toString();
        } catch (ParseException | ConfigException | UnsupportedOperationException expected) {
            // The three that load() documents.
        }
    }
}
