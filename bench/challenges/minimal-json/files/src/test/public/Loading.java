import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.eclipsesource.json.ConfigException;
import com.eclipsesource.json.JsonConfig;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.naming.Context;
import org.junit.Before;

/** What the tests share. They write JSON with single quotes. */
public class Loading {
    protected final JsonConfig config = new JsonConfig();
    private Path folder;

    @Before public void makeFolder() throws IOException {
        folder = Files.createTempDirectory("config");
        config.with("directory", folder).with("variables", Map.of("stage", "test"));
    }

    protected void gives(String expected, String text) {
        assertEquals(expected.replace('\'', '"'), config.load(text.replace('\'', '"')).toString());
    }

    protected void refuses(String text) {
        assertThrows(ConfigException.class, () -> config.load(text.replace('\'', '"')));
    }

    protected void file(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.writeString(folder.resolve(name), text.replace('\'', '"'));
    }

    protected void bind(Map<String, String> entries) {
        config.with("naming", Proxy.newProxyInstance(getClass().getClassLoader(),
            new Class<?>[] {Context.class}, (proxy, method, names) -> entries.get(names[0].toString())));
    }
}
