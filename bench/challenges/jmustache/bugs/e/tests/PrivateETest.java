import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PrivateETest extends Rendering {
    @Test public void works() throws Exception {
        assertEquals("a\\\"b", show("{{%ESCAPE json}}{{x}}", "a\"b"));
        assertEquals("a+b <", show("{{%ESCAPE url}}{{x}} {{%ESCAPE none}}<", "a b"));
    }
}
