import java.io.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.zip.*;
import javax.tools.*;

/**
 * Batch JOBS RESULTS: runs several compilations in one JVM. It is written in Java 8.
 *
 * <p>RESULTS is a zip. Job N leaves "N/SOURCE/CLASS" for each class, or else "N/errors".
 */
public class Batch {
    public static void main(String[] args) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(args[0])));
                ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(new FileOutputStream(args[1])))) {
            List<File> classPath = files(in), sourcePath = files(in);
            for (int job = 0, jobs = in.readInt(); job < jobs; job++) {
                StandardJavaFileManager files = javac.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
                files.setLocation(StandardLocation.CLASS_PATH, classPath);
                files.setLocation(StandardLocation.SOURCE_PATH, sourcePath);
                for (Map.Entry<String, ByteArrayOutputStream> made : compile(javac, files, in).entrySet()) {
                    out.putNextEntry(new ZipEntry(job + "/" + made.getKey()));
                    made.getValue().writeTo(out);
                }
            }
        }
    }

    static Map<String, ByteArrayOutputStream> compile(JavaCompiler javac, StandardJavaFileManager standard, DataInputStream in)
            throws IOException {
        List<String> options = strings(in);
        Set<String> hidden = new HashSet<>(strings(in));
        List<String> paths = strings(in), texts = strings(in);
        List<Source> sources = new ArrayList<>();
        for (int i = 0; i < paths.size(); i++) {
            sources.add(new Source(i, paths.get(i), texts.get(i)));
        }
        int release = options.indexOf("--release");
        if (release >= 0) {
            String level = options.get(release + 1);
            // For the JDK's own level the two mean the same, and this way is quicker.
            if (javac.isSupportedOption("--release") < 0 || level.equals(System.getProperty("java.specification.version"))) {
                options.set(release, "-source");
                Collections.addAll(options, "-target", level);
            }
        }
        StringWriter log = new StringWriter();
        try (Manager files = new Manager(standard, hidden)) {
            JavaCompiler.CompilationTask task = javac.getTask(log, files, null, options, null, sources);
            task.setLocale(Locale.ROOT);
            if (task.call()) {
                return files.made;
            }
        } catch (IllegalArgumentException refusedOption) {
            log.write(refusedOption.getMessage());
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        errors.write(log.toString().getBytes(StandardCharsets.UTF_8));
        return Collections.singletonMap("errors", errors);
    }

    static List<File> files(DataInputStream in) throws IOException {
        List<File> files = new ArrayList<>();
        for (String path : strings(in)) {
            files.add(new File(path));
        }
        return files;
    }

    static List<String> strings(DataInputStream in) throws IOException {
        List<String> strings = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            byte[] data = new byte[in.readInt()];
            in.readFully(data);
            strings.add(new String(data, StandardCharsets.UTF_8));
        }
        return strings;
    }

    static class Source extends SimpleJavaFileObject {
        final int number;
        final String path, text;

        Source(int number, String path, String text) {
            super(new File(path).toURI(), Kind.SOURCE);
            this.number = number;
            this.path = path;
            this.text = text;
        }

        @Override
        public String getName() {
            return path;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return text;
        }
    }

    /** Keeps the output in memory, and hides the classes that the sources used to make. */
    static class Manager extends ForwardingJavaFileManager<StandardJavaFileManager> {
        final Map<String, ByteArrayOutputStream> made = new TreeMap<>();
        final Set<String> hidden;

        Manager(StandardJavaFileManager standard, Set<String> hidden) {
            super(standard);
            this.hidden = hidden;
        }

        @Override
        public Iterable<JavaFileObject> list(Location where, String name, Set<JavaFileObject.Kind> kinds, boolean recurse)
                throws IOException {
            Iterable<JavaFileObject> all = super.list(where, name, kinds, recurse);
            if (where != StandardLocation.CLASS_PATH) {
                return all;
            }
            List<JavaFileObject> shown = new ArrayList<>();
            for (JavaFileObject file : all) {
                if (!hidden.contains(inferBinaryName(where, file).replace('.', '/'))) {
                    shown.add(file);
                }
            }
            return shown;
        }

        @Override
        public boolean isSameFile(FileObject one, FileObject other) {
            return one.equals(other);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(Location where, String name, JavaFileObject.Kind kind, FileObject source) {
            final ByteArrayOutputStream data = new ByteArrayOutputStream();
            made.put(((Source) source).number + "/" + name.replace('.', '/'), data);
            return new SimpleJavaFileObject(URI.create("memory:///output"), kind) {
                @Override
                public OutputStream openOutputStream() {
                    return data;
                }
            };
        }
    }
}
