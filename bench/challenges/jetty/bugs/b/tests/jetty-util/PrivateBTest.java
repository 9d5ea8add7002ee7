package org.eclipse.jetty.util;

import org.junit.jupiter.api.Test;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

public class PrivateBTest
{
    @Test
    public void testSets()
    {
        assertTrue(new Glob("[a-c]*.txt").matches("beta.txt"));
        assertFalse(new Glob("[a-c]*.txt").matches("delta.txt"));
        assertTrue(new Glob("[!a-c]*").matches("delta.txt"));
        assertFalse(new Glob("[!a-c]*").matches("beta.txt"));
        assertTrue(new Glob("v[0-9x]").matches("vx"));
    }

    @Test
    public void testOtherCharactersAreLiteral()
    {
        assertTrue(new Glob("a(1)+?[").matches("a(1)+x["));
        assertFalse(new Glob("*.txt").matches("atxt"));
    }
}
