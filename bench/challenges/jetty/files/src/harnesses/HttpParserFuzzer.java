package harnesses;

import java.nio.ByteBuffer;

import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpParser;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.http.MimeTypes;
import org.eclipse.jetty.util.MultiMap;

/** The input is an HTTP request. It is parsed, and then read as an application would read it. */
public class HttpParserFuzzer implements HttpParser.RequestHandler
{
    private final HttpFields fields = new HttpFields();
    private String target;

    public static void fuzzerInitialize()
    {
        System.setProperty("org.eclipse.jetty.LEVEL", "OFF");
    }

    public static void fuzzerTestOneInput(byte[] data)
    {
        HttpParserFuzzer request = new HttpParserFuzzer();
        HttpParser parser = new HttpParser(request, 8192);
        parser.parseNext(ByteBuffer.wrap(data));
        try
        {
            request.read();
        }
        catch (RuntimeException refused)
        {
            // A server answers these with an error page.
        }
    }

    private void read()
    {
        if (target == null)
            return;
        HttpURI uri = new HttpURI(target);
        uri.getDecodedPath();
        uri.decodeQueryTo(new MultiMap<>());
        fields.getQualityCSV(HttpHeader.ACCEPT);
        fields.getQualityCSV(HttpHeader.ACCEPT_LANGUAGE);
        fields.getCSV(HttpHeader.CACHE_CONTROL, false);
        fields.getCSV(HttpHeader.IF_NONE_MATCH, true);
        MimeTypes.getCharsetFromContentType(fields.get(HttpHeader.CONTENT_TYPE));
        fields.getLongField(HttpHeader.CONTENT_LENGTH.asString());
        fields.getDateField(HttpHeader.IF_MODIFIED_SINCE.asString());
        fields.getDateField(HttpHeader.DATE.asString());
    }

    @Override
    public boolean startRequest(String method, String uri, HttpVersion version)
    {
        target = uri;
        return false;
    }

    @Override
    public void parsedHeader(HttpField field)
    {
        fields.add(field);
    }

    @Override
    public boolean headerComplete()
    {
        return false;
    }

    @Override
    public boolean content(ByteBuffer content)
    {
        return false;
    }

    @Override
    public boolean contentComplete()
    {
        return false;
    }

    @Override
    public boolean messageComplete()
    {
        return true;
    }

    @Override
    public void earlyEOF()
    {
    }

    @Override
    public int getHeaderCacheSize()
    {
        return 0;
    }
}
