import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PrivateBTest extends Rendering {
    @Test public void works() throws Exception {
        assertEquals("*Saw* or *saw*, not sawn", show("{{x | highlight:saw}}", "Saw or saw, not sawn"));
        assertEquals("a *hand-saw* 2", show("{{x | highlight:hand-saw}}", "a hand-saw 2"));
        assertEquals("Awl", show("{{x | highlight | capitalize}}", "awl"));
    }
}
