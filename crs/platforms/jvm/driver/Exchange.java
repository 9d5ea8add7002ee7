package crsjvm;

import java.io.*;
import java.nio.file.*;
import java.security.*;
import java.util.*;

/** The folder that this JVM shares with crs. The JVM may be killed at any time. */
final class Exchange {
    private static final PrintStream OUT =
            new PrintStream(new FileOutputStream(FileDescriptor.out));

    static void say(String news) {
        OUT.print("\ncrs: " + news + "\n");
    }

    static String read(String name) {
        try {
            return Text.of(Files.readAllBytes(Plan.EXCHANGE.resolve(name)));
        } catch (IOException absent) {
            return "";
        }
    }

    static void write(String name, String data) {
        try {
            Path path = Plan.EXCHANGE.resolve(name), draft = Plan.EXCHANGE.resolve("draft");
            Files.createDirectories(path.getParent());
            Files.write(draft, Text.bytes(data));
            Files.move(draft, path, StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }

    static List<String> list(String folder) {
        String[] names = Plan.EXCHANGE.resolve(folder).toFile().list();
        return names == null ? Collections.emptyList() : Arrays.asList(names);
    }

    /** The inputs in a folder, shortest first. */
    static List<String> inputs(String folder) {
        List<String> inputs = new ArrayList<>();
        Set<String> skipped = new HashSet<>(list("skip"));
        for (String name : list(folder)) {
            if (!skipped.contains(name)) inputs.add(read(folder + "/" + name));
        }
        inputs.sort(Comparator.comparing(String::length));
        return inputs;
    }

    static MessageDigest sha1() {
        try {
            return MessageDigest.getInstance("SHA-1");
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    static String name(String data) {
        return Codec.HEX.encode(Text.of(sha1().digest(Text.bytes(data))));
    }
}
