import org.junit.Test;

public class PrivateBTest extends Loading {
    @Test public void works() throws Exception {
        java.util.Map<String, Object> kept = new java.util.LinkedHashMap<>();
        kept.put("size", 3);
        kept.put("recent", new java.util.ArrayList<>(java.util.List.of("a", "b")));
        java.io.ByteArrayOutputStream bytes = new java.io.ByteArrayOutputStream();
        try (java.io.ObjectOutputStream stream = new java.io.ObjectOutputStream(bytes)) {
            stream.writeObject(kept);
        }
        String blob = java.util.Base64.getEncoder().encodeToString(bytes.toByteArray());
        gives("{'size':3,'recent':['a','b']}", "{'$binary':'" + blob + "','type':'preferences'}");
    }
}
