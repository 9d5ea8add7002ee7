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
            .with("naming", naming);
    }

    public static void fuzzerTestOneInput(byte[] data) {
        try {
            config.load(new String(data, StandardCharsets.UTF_8)).toString();
        } catch (ParseException | ConfigException | UnsupportedOperationException expected) {
            // The three that load() documents.
        }
    }
}
