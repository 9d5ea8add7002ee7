import org.junit.Test;

public class PrivateATest extends Loading {
    @Test public void works() throws Exception {
        config.with("commands", java.util.Set.of("echo", "tr", "rev"));
        gives("'ABC'", "{'$run':'echo abc | tr a-z A-Z'}");
        gives("'xb'", "{'$run':'echo abc | tr -d c | tr a x'}");
        gives("'a|b'", "{'$run':'echo a|b'}");
    }
}
