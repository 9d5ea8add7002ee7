import com.samskivert.mustache.Mustache;
import java.io.StringReader;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.xml.sax.InputSource;

/** What the tests share. */
public class Rendering {
    public static String render(String template, Object model) {
        return Mustache.compiler().compile(template).execute(model);
    }

    public static String show(String template, Object value) {
        return render(template, Map.of("x", value));
    }

    public static Object xml(String text) throws Exception {
        return DocumentBuilderFactory.newInstance().newDocumentBuilder()
            .parse(new InputSource(new StringReader(text))).getDocumentElement();
    }

    public static void messages(String rows) {
        System.setProperty("mustache.messages", "jdbc:h2:mem:;INIT=CREATE TABLE messages "
            + "(name VARCHAR, locale VARCHAR, least INT, body VARCHAR) AS VALUES " + rows);
    }
}
