package lib;

import java.io.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;

/** A small format with model-written bugs. Each lies behind another kind of gate. */
public class Recipes {
    enum Mode { LITERAL, WILDCARD, EXPRESSION }

    interface Filter { String apply(Recipes recipes, String argument) throws Exception; }

    private static final Pattern IMPORT = Pattern.compile("@import\\s+(remote|local)\\(([^)]+)\\)");
    private static final Map<String, Filter> FILTERS = new HashMap<>();
    private final Map<String, String> options = new HashMap<>();

    static {
        FILTERS.put("upper", (recipes, text) -> text.toUpperCase());
        FILTERS.put("trim", (recipes, text) -> text.trim());
        FILTERS.put("converter", Recipes::convert);
        FILTERS.put("thaw", Recipes::thaw);
    }

    public static int read(String text) throws Exception {
        Recipes recipes = new Recipes();
        for (String line : text.split("\n")) recipes.line(line.trim());
        return recipes.options.size();
    }

    void line(String line) throws Exception {
        Matcher imported = IMPORT.matcher(line);
        if (imported.matches()) {
            if (imported.group(1).equals("remote")) fetch(imported.group(2));
            return;
        }
        int colon = line.indexOf(':');
        if (colon < 0) return;
        String value = line.substring(colon + 1).trim();
        switch (line.substring(0, colon).toLowerCase()) {
            case "option":
                String[] pair = value.split("=", 2);
                options.put(pair[0], pair[1]);
                break;
            case "picture": picture(value); break;
            case "search": search(value); break;
            case "step": step(value); break;
            case "timer": timer(value); break;
            case "amount": amount(value, 0); break;
            case "pantry": pantry(value); break;
            default: break;
        }
    }

    void fetch(String address) throws IOException {
        if (address.startsWith("http:")) new URL(address).openStream().close();
    }

    void picture(String value) throws IOException {
        if (!value.startsWith("file;") || value.contains("..")) return;
        String name = URLDecoder.decode(value.substring(5), "UTF-8");
        Files.readAllBytes(Paths.get("pictures/small", name));
    }

    void search(String value) {
        String[] parts = value.split(",", 2);
        if (parts.length == 2 && Mode.valueOf(parts[0].toUpperCase()) == Mode.EXPRESSION) {
            Pattern.compile(parts[1]);
        }
    }

    void step(String value) throws Exception {
        int open = value.indexOf("{{"), bar = value.indexOf('|'), close = value.indexOf("}}");
        if (open < 0 || bar < open || close < bar) return;
        Filter filter = FILTERS.get(value.substring(bar + 1, close));
        if (filter != null) filter.apply(this, value.substring(open + 2, bar));
    }

    String convert(String name) throws Exception {
        return Class.forName(name).getConstructor().newInstance().toString();
    }

    String thaw(String text) throws Exception {
        byte[] data = Base64.getDecoder().decode(text);
        return "" + new ObjectInputStream(new ByteArrayInputStream(data)).readObject();
    }

    void timer(String value) throws IOException {
        String bell = options.get("bell");
        if (bell == null || !"enabled".equals(options.get("hooks")) || !value.endsWith("min")) return;
        if (bell.length() == 5) new ProcessBuilder(bell).start();
    }

    int amount(String value, int at) {
        return value.startsWith("half of ", at) ? amount(value, at + 8) + 1 : 0;
    }

    void pantry(String value) throws Exception {
        if (!value.startsWith("b64/")) return;
        String query = new String(Base64.getDecoder().decode(value.substring(4)), StandardCharsets.UTF_8);
        if (!query.startsWith("shelf=")) return;
        javax.xml.xpath.XPathFactory.newInstance().newXPath().compile("//a[@b='" + query.substring(6) + "']");
    }
}
