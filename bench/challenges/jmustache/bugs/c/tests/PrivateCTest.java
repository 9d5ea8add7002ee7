import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PrivateCTest extends Rendering {
    @Test public void works() throws Exception {
        messages("('cart.n', 'en', 0, 'none'), ('cart.n', 'en', 1, 'one'), ('cart.n', 'en', 2, '# things'),"
            + " ('cart.n', 'de', 0, '# Dinge')");
        assertEquals("none", show("{{x | plural:cart.n}}", 0));
        assertEquals("one", show("{{x | plural:cart.n}}", 1));
        assertEquals("12 things", show("{{x | plural:cart.n}}", 12));
        assertEquals("3 Dinge", show("{{%LOCALE de-AT}}{{x | plural:cart.n}}", 3));
        assertEquals("3", show("{{x | plural:other}}", 3));
    }
}
