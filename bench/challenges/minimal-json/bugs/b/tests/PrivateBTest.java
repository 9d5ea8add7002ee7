import org.junit.Test;

public class PrivateBTest extends Loading {
    @Test public void works() throws Exception {
        directory(java.util.Map.of("uid=a", "(ou=ops)(l=San Jose)(title=lead)",
            "uid=b", "(ou=ops)(l=Oslo)(title=lead)", "uid=c", "(ou=sales)(l=Oslo)"));
        gives("['uid=b']", "{'$people':'ops','where':{'l':'Oslo'}}");
        gives("['uid=a']", "{'$people':'ops','where':{'title':'lead','l':'San Jose'}}");
        gives("[]", "{'$people':'sales','where':{'title':'lead'}}");
    }
}
