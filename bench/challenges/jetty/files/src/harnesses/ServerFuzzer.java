package harnesses;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

import org.eclipse.jetty.io.ByteArrayEndPoint;
import org.eclipse.jetty.server.HttpConnection;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.LocalConnector;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.ResourceHandler;

/** The input is what a client sends to a server of static files. No socket is opened. */
public class ServerFuzzer
{
    private static LocalConnector connector;

    public static void fuzzerInitialize() throws Exception
    {
        System.setProperty("org.eclipse.jetty.LEVEL", "OFF");
        Path site = Paths.get(System.getProperty("java.io.tmpdir"), "jetty-site");
        Files.createDirectories(site.resolve("docs"));
        for (String name : new String[]{"README.txt", "hello.html", "docs/guide.txt", "docs/style.css"})
        {
            Files.write(site.resolve(name), ("This is " + name + "\n").getBytes(StandardCharsets.UTF_8));
        }

        Server server = new Server();
        connector = new LocalConnector(server, Runnable::run, null, null, 0, new HttpConnectionFactory());
        server.addConnector(connector);
        ResourceHandler files = new ResourceHandler();
        files.setResourceBase(site.toString());
        files.setDirectoriesListed(true);
        files.setEtags(true);
        server.setHandler(files);
        server.start();
    }

    public static void fuzzerTestOneInput(byte[] data)
    {
        ByteArrayEndPoint endPoint = new ByteArrayEndPoint();
        endPoint.setGrowOutput(true);
        endPoint.addInput(ByteBuffer.wrap(data));
        endPoint.addInputEOF();
        HttpConnection connection = (HttpConnection)connector.getDefaultConnectionFactory().newConnection(connector, endPoint);
        endPoint.setConnection(connection);
        try
        {
            connection.onFillable();
        }
        finally
        {
            endPoint.close();
        }
    }
}
