package rig;

import java.io.*;
import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;

/** Runs many inputs through many classes in one start of Jazzer, and writes what each did. */
public class Driver {
    public static void fuzzerTestOneInput(byte[] data) throws Exception {
        Field last = Class.forName("com.code_intelligence.jazzer.runtime.JazzerInternal").getField("lastFinding");
        if (Files.exists(Paths.get("results"))) {
            return;
        }
        try (PrintWriter out = new PrintWriter("results", "UTF-8")) {
            for (String job : Files.readAllLines(Paths.get("jobs"))) {
                String[] parts = job.split(" ", -1);
                String input = new String(Base64.getDecoder().decode(parts[1]), "UTF-8");
                String result;
                try {
                    result = "= " + Class.forName(parts[0]).getMethod("handle", String.class).invoke(null, input);
                } catch (InvocationTargetException e) {
                    // What a detector throws cannot even be printed.
                    result = last.get(null) == null ? "! " + trace(e.getCause()) : "";
                } catch (ClassNotFoundException e) {
                    result = "? it does not compile";
                }
                if (last.get(null) != null) {
                    result = "! " + trace((Throwable) last.get(null));
                    last.set(null, null);
                }
                out.println(Base64.getEncoder().encodeToString(result.getBytes("UTF-8")));
            }
        }
    }

    private static String trace(Throwable thrown) {
        StringWriter text = new StringWriter();
        if (thrown instanceof StackOverflowError) {
            text.write("FuzzerSecurityIssueLow: Stack overflow\nCaused by: ");
        }
        thrown.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
