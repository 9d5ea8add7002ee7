package org.eclipse.jetty.http;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.eclipse.jetty.util.BufferUtil;
import org.junit.jupiter.api.Test;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

public class PrivateCTest
{
    @Test
    public void testContentOfAnySizeIsInflated() throws Exception
    {
        for (int size : new int[]{1, 2048, 70_000, 3_000_000})
        {
            byte[] content = new byte[size];
            Random random = new Random(size);
            for (int i = 0; i < size; i += 50)
            {
                content[i] = (byte)random.nextInt();
            }
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            try (GZIPOutputStream out = new GZIPOutputStream(packed))
            {
                out.write(content);
            }
            ByteBuffer inflated = new GZIPContentDecoder().decode(ByteBuffer.wrap(packed.toByteArray()));
            assertArrayEquals(content, BufferUtil.toArray(inflated));
        }
    }
}
