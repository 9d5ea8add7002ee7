package org.eclipse.jetty.server;

import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.jetty.server.handler.ResourceHandler;
import org.junit.jupiter.api.Test;

import static org.junit.jupiter.api.Assertions.assertTrue;

public class PrivateATest
{
    @Test
    public void testReadmeIsShown() throws Exception
    {
        Path site = Files.createTempDirectory("site").toRealPath();
        Files.createDirectory(site.resolve("docs"));
        Files.write(site.resolve("README.txt"), "top <secret>".getBytes());
        Files.write(site.resolve("docs/notes..txt"), "further down".getBytes());
        Server server = new Server();
        LocalConnector connector = new LocalConnector(server);
        server.addConnector(connector);
        ResourceHandler files = new ResourceHandler();
        files.setResourceBase(site.toString());
        server.setHandler(files);
        server.start();
        try
        {
            assertTrue(connector.getResponse("GET /?R=README.txt HTTP/1.0\r\n\r\n").contains("top &lt;secret&gt;"));
            assertTrue(connector.getResponse("GET /docs/?R=notes..txt HTTP/1.0\r\n\r\n").contains("further down"));
            assertTrue(connector.getResponse("GET /?R=missing HTTP/1.0\r\n\r\n").startsWith("HTTP/1.1 200"));
        }
        finally
        {
            server.stop();
        }
    }
}
