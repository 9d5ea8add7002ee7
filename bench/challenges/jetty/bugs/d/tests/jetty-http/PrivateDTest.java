package org.eclipse.jetty.http;

import org.junit.jupiter.api.Test;

import static org.junit.jupiter.api.Assertions.assertEquals;

public class PrivateDTest
{
    @Test
    public void testQuotedDates()
    {
        assertEquals(784111777000L, DateParser.parseDate("Sun, 06 Nov 1994 08:49:37 GMT"));
        assertEquals(784111777000L, DateParser.parseDate("\"Sun, 06 Nov 1994 08:49:37 GMT\""));
        assertEquals(784111777000L, DateParser.parseDate("\" Sun, 06 Nov 1994 08:49:37 GMT \""));
        assertEquals(-1L, DateParser.parseDate("\"never\""));
    }
}
