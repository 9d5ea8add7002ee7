package org.eclipse.jetty.util.ajax;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.junit.jupiter.api.Test;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

public class PrivateETest
{
    public static class Point implements JSON.Convertible
    {
        private long x;

        private Point()
        {
        }

        @Override
        public void toJSON(JSON.Output out)
        {
            out.add("x", x);
        }

        @Override
        public void fromJSON(Map object)
        {
            x = ((Number)object.get("x")).longValue();
        }
    }

    private static Object parse(String className)
    {
        AsyncJSON parser = new AsyncJSON.Factory().newAsyncJSON();
        assertTrue(parser.parse(("{\"class\":\"" + className + "\",\"x\":3}").getBytes(StandardCharsets.UTF_8)));
        return parser.complete();
    }

    @Test
    public void testHiddenConstructor()
    {
        assertEquals(3, ((Point)parse(Point.class.getName())).x);
    }

    @Test
    public void testOtherClassesStayMaps()
    {
        assertEquals("java.util.Date", ((Map<?, ?>)parse("java.util.Date")).get("class"));
    }
}
