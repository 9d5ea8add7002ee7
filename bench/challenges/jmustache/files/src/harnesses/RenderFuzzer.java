package harnesses;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.samskivert.mustache.Mustache;
import com.samskivert.mustache.MustacheException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.xml.sax.InputSource;

/** A shop that renders its customers' templates. */
public class RenderFuzzer {
    private static final String CATALOG = "<catalog season='spring'><title>Tools</title>"
        + "<item sku='a1'><name>Awl</name><price>4</price></item>"
        + "<item sku='b2'><name>Brace</name><price>19</price></item></catalog>";
    private static final String MESSAGES =
        "CREATE TABLE messages (name VARCHAR, locale VARCHAR, least INT, body VARCHAR);"
        + "INSERT INTO messages VALUES ('hello', 'en', 0, 'Hello'), ('hello', 'de', 0, 'Hallo'),"
        + " ('items', 'en', 0, '# items'), ('items', 'de', 0, '# Artikel');";
    private static final List<Object> ITEMS =
        List.of(Map.of("name", "Awl", "price", 4), Map.of("name", "Brace", "price", 19.5));

    private static Object catalog;

    public static void fuzzerInitialize() throws Exception {
        Path site = Files.createTempDirectory("site");
        Files.writeString(site.resolve("header.mustache"), "<h1>{{title}}</h1>\n");
        Files.writeString(site.resolve("page.mustache"), "<p>{{$body}}Empty{{/body}}</p>\n");
        Path script = Files.writeString(Files.createTempFile("messages", ".sql"), MESSAGES);
        System.setProperty("mustache.partials", site.toString());
        System.setProperty("mustache.messages", "jdbc:h2:mem:;INIT=RUNSCRIPT FROM '" + script + "'");
        catalog = DocumentBuilderFactory.newInstance().newDocumentBuilder()
            .parse(new InputSource(new StringReader(CATALOG))).getDocumentElement();
    }

    public static void fuzzerTestOneInput(FuzzedDataProvider data) {
        int page = data.consumeInt(0, 2);
        boolean lenient = data.consumeBoolean();
        String user = data.consumeString(24);
        String template = data.consumeRemainingAsString();

        Object model = catalog;
        if (page == 0) {
            model = Map.of("title", "Welcome", "user", user, "greeting", "hello");
        } else if (page == 1) {
            model = Map.of("title", "Cart", "user", user, "items", ITEMS, "count", ITEMS.size());
        }
        Mustache.Compiler compiler = Mustache.compiler();
        try {
            (lenient ? compiler.defaultValue("") : compiler).compile(template).execute(model);
        } catch (MustacheException | UnsupportedOperationException expected) {
            // A bad template, or a partial with no loader.
        }
    }
}
