import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.samskivert.mustache.Mustache;
import com.samskivert.mustache.MustacheException;
import java.io.StringReader;
import java.util.List;
import java.util.Map;
import org.junit.Test;

public class CoreTest extends Rendering {
    @Test public void variables() {
        assertEquals("&lt;b&gt; <b> <b>", show("{{x}} {{{x}}} {{&x}}", "<b>"));
        assertEquals("7", show("{{x.y}}", Map.of("y", 7)));
        assertThrows(MustacheException.class, () -> show("{{y}}", 1));
    }

    @Test public void sections() {
        assertEquals("1a2b", show("{{#x}}{{-index}}{{.}}{{/x}}", List.of("a", "b")));
        assertEquals("none", show("{{^x}}none{{/x}}", List.of()));
        assertThrows(MustacheException.class, () -> show("{{#x}}", 1));
    }

    @Test public void commentsAndDelimiters() {
        assertEquals("a\n1", show("a\n{{! gone }}\n{{=< >=}}<x>", 1));
    }

    @Test public void partials() {
        Mustache.Compiler compiler =
            Mustache.compiler().withLoader(name -> new StringReader(name + "={{x}}"));
        assertEquals("row=1", compiler.compile("{{>row}}").execute(Map.of("x", 1)));
    }
}
