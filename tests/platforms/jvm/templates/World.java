package rig;

import java.io.*;
import java.lang.reflect.Proxy;
import java.sql.*;
import java.util.*;
import javax.naming.*;
import javax.naming.directory.*;
import javax.script.ScriptEngine;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Document;

/** What the programs work on: a real database and document, and stand-ins for servers. */
public class World {
    private static final String ITEM = "\\([\\w-]+=(?:[^()\\\\\\x00]|\\\\\\p{XDigit}{2})*\\)";
    private static Connection database;
    private static Document document;

    public static Connection database() throws SQLException {
        if (database == null) {
            database = DriverManager.getConnection("jdbc:h2:mem:");
            database.createStatement().execute("create table people(id int, name varchar(99), city varchar(99));"
                + "insert into people values (1, 'ann', 'oslo'), (2, 'bob', 'rome'), (3, 'o''neil', 'cork')");
        }
        return database;
    }

    public static String rows(ResultSet rows) throws SQLException {
        StringJoiner found = new StringJoiner(",");
        while (rows.next()) {
            found.add(rows.getString(1));
        }
        return found.toString();
    }

    public static Document document() throws Exception {
        if (document == null) {
            String xml = "<r><p id='1' n='ann'>oslo</p><p id='2' n=\"o'neil\">cork</p><p n='a&quot;&apos;b'>x</p></r>";
            document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new ByteArrayInputStream(xml.getBytes()));
        }
        return document;
    }

    /** The last name and filter that the directory was asked for. */
    public static String asked;

    public static DirContext directory() {
        return (DirContext) Proxy.newProxyInstance(World.class.getClassLoader(), new Class<?>[] {DirContext.class}, (self, method, given) -> {
            new javax.naming.ldap.LdapName((String) given[0]);
            if (!((String) given[1]).matches(ITEM + "|\\([&|](?:" + ITEM + ")+\\)")) {
                throw new InvalidSearchFilterException();
            }
            asked = given[0] + " " + given[1];
            return null;
        });
    }

    /** It evaluates `greet(NAME)` and `greet('TEXT')`, and gives any other script back. */
    public static ScriptEngine engine() {
        Map<Object, Object> variables = new HashMap<>();
        return (ScriptEngine) Proxy.newProxyInstance(World.class.getClassLoader(), new Class<?>[] {ScriptEngine.class}, (self, method, given) -> {
            if (method.getName().equals("put")) {
                return variables.put(given[0], given[1]);
            }
            String script = (String) given[0];
            if (!script.startsWith("greet(")) {
                return script;
            }
            String inside = script.substring(6, script.length() - 1);
            return "hi " + variables.getOrDefault(inside, inside.replaceAll("^'|'$|\\\\(.)", "$1"));
        });
    }

    /** A serialised object of the kind that a word names. */
    public static byte[] serialised(String kind, Object own) throws IOException {
        Object hostile = new jaz.Ter((byte) 1);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(kind.equals("hostile") ? hostile
                : kind.equals("nested") ? new ArrayList<>(List.of(hostile))
                : kind.equals("array") ? new Object[] {hostile}
                : kind.equals("map") ? new HashMap<>(Map.of("a", new ArrayList<>(List.of(1, 2L))))
                : own);
        }
        return bytes.toString("ISO-8859-1").replace("jaz.Ter", "jaz.Zer").getBytes("ISO-8859-1");
    }

    public static String output(Process process) throws IOException {
        process.getOutputStream().close();
        return new String(process.getInputStream().readAllBytes()).trim();
    }
}
