import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PrivateDTest extends Rendering {
    @Test public void works() throws Exception {
        Object list = xml("<l><i k='a b'><t>1</t></i><i k='c-2'><t>2</t></i><i k='a b'><t>3</t></i></l>");
        assertEquals("13", render("{{#i[k=a b]}}{{t}}{{/i[k=a b]}}", list));
        assertEquals("2", render("{{i[k=c-2].t}}", list));
        assertEquals("", render("{{#i[k=z]}}{{t}}{{/i[k=z]}}", list));
    }
}
