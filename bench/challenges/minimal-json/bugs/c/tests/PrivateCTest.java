import org.junit.Test;

public class PrivateCTest extends Loading {
    @Test public void works() throws Exception {
        file("my limits.json", "{'rate':5,'a b':6}");
        file("sub/a+b.json", "[1,2]");
        gives("5", "{'$ref':'my%20limits.json#/rate'}");
        gives("6", "{'$ref':'my%20limits%2ejson#/a%20b'}");
        gives("[1,2]", "{'$ref':'sub/a+b.json#'}");
    }
}
