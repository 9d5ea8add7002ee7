package harnesses;

import org.eclipse.jetty.util.ajax.AsyncJSON;

/** The input is a JSON document, which arrives in two pieces. */
public class JsonFuzzer
{
    // The parser recurses, and leaves it to its caller to limit the nesting.
    private static final int MAX_CONTAINERS = 200;
    private static final AsyncJSON.Factory FACTORY = new AsyncJSON.Factory();

    public static void fuzzerTestOneInput(byte[] data)
    {
        int containers = 0;
        for (byte b : data)
        {
            if ((b == '[' || b == '{') && ++containers > MAX_CONTAINERS)
                return;
        }
        AsyncJSON parser = FACTORY.newAsyncJSON();
        int half = data.length / 2;
        try
        {
            if (!parser.parse(data, 0, half))
                parser.parse(data, half, data.length - half);
            parser.complete();
        }
        catch (RuntimeException refused)
        {
            // The document is malformed.
        }
    }
}
