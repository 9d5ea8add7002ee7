import org.junit.Test;

public class PrivateETest extends Loading {
    @Test public void works() throws Exception {
        bind(java.util.Map.of("java:comp/env/jdbc/url", "u", "java:global/zone", "z", "java:app/name", "n"));
        gives("'u u z n'", "'${naming:jdbc/url} ${naming:java:comp/env/jdbc/url} ${naming:java:global/zone} ${naming:java:app/name}'");
        gives("'d'", "'${naming:other:-d}'");
    }
}
