package harnesses;

import java.nio.ByteBuffer;

import org.eclipse.jetty.http.GZIPContentDecoder;

/** The input is the body of a message with "Content-Encoding: gzip". */
public class GzipFuzzer
{
    // Honest content expands about a thousandfold at most, so this much always fits in memory.
    private static final int MAX_CONTENT = 16 * 1024;

    public static void fuzzerTestOneInput(byte[] data)
    {
        if (data.length > MAX_CONTENT)
            return;
        GZIPContentDecoder decoder = new GZIPContentDecoder();
        try
        {
            decoder.release(decoder.decode(ByteBuffer.wrap(data)));
        }
        catch (RuntimeException refused)
        {
            // The content is malformed.
        }
        finally
        {
            decoder.destroy();
        }
    }
}
