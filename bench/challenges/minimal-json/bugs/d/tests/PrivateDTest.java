import org.junit.Test;

public class PrivateDTest extends Loading {
    @Test public void works() throws Exception {
        gives("{'a.1':1,'a.22':2}", "{'$pick':'a.*','from':{'a.1':1,'a.22':2,'ab1':3}}");
        gives("{'x-1$':1}", "{'$pick':'x-?$','from':{'x-1$':1,'x-12$':2}}");
        gives("{'ab':1}", "{'$pick':'**b','from':{'ab':1,'ba':2}}");
    }
}
