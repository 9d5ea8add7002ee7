import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.eclipsesource.json.ConfigException;
import com.eclipsesource.json.JsonConfig;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.MessageFormat;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.naming.Context;
import javax.naming.NamingEnumeration;
import javax.naming.directory.DirContext;
import javax.naming.directory.SearchResult;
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

    /** Each person has terms such as (ou=ops), and is found by a filter that asks for no others. */
    protected void directory(Map<String, String> people) {
        ClassLoader loader = getClass().getClassLoader();
        config.with("people", Proxy.newProxyInstance(loader, new Class<?>[] {DirContext.class}, (p, m, a) -> {
            String filter = a.length == 4 ? MessageFormat.format((String) a[1], (Object[]) a[2]) : (String) a[1];
            Iterator<String> found = new TreeMap<>(people).keySet().stream()
                .filter(name -> Pattern.compile("\\([^()]*\\)").matcher(filter).results()
                    .allMatch(term -> (people.get(name) + "(objectClass=person)").contains(term.group())))
                .iterator();
            return Proxy.newProxyInstance(loader, new Class<?>[] {NamingEnumeration.class}, (q, call, none) ->
                call.getName().startsWith("next") ? new SearchResult(found.next(), null, null) : found.hasNext());
        }));
    }

    protected void bind(Map<String, String> entries) {
        config.with("naming", Proxy.newProxyInstance(getClass().getClassLoader(),
            new Class<?>[] {Context.class}, (proxy, method, names) -> entries.get(names[0].toString())));
    }
}
