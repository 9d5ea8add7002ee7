import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PrivateATest extends Rendering {
    @Test public void works() throws Exception {
        java.nio.file.Path site = java.nio.file.Files.createTempDirectory("site");
        java.nio.file.Files.createDirectory(site.resolve("mail"));
        java.nio.file.Files.writeString(site.resolve("mail/foot.mustache"), "-{{x}}");
        java.nio.file.Files.writeString(site.resolve("top"), "^");
        System.setProperty("mustache.partials", site.toString());
        assertEquals("^-1^", show("{{>top}}{{>mail/foot}}{{>mail/../top}}", 1));
    }
}
