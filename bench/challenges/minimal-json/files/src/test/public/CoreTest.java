import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.ParseException;
import com.eclipsesource.json.WriterConfig;
import org.junit.Test;

public class CoreTest extends Loading {
    @Test public void roundTrip() {
        gives("{'a':[1,-2.5e3,true,null],'b':'x\\nA'}", "{ 'a': [1, -2.5e3, true, null], 'b': 'x\\n\\u0041' }");
    }

    @Test public void errorsHaveAPlace() {
        assertEquals(2, assertThrows(ParseException.class, () -> Json.parse("[1,\n]")).getLocation().line);
        assertThrows(ParseException.class, () -> Json.parse("[".repeat(1001)));
    }

    @Test public void objects() {
        assertEquals("{\"b\":3}", Json.object().add("a", 1).add("b", 2).set("b", 3).remove("a").toString());
        assertEquals("[\n  1\n]", Json.array(1).toString(WriterConfig.PRETTY_PRINT));
    }
}
