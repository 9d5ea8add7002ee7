import com.code_intelligence.jazzer.api.FuzzedDataProvider;

/** A harness with several fields, and a bug that needs each of them right. */
public class Form {
    public static void fuzzerTestOneInput(FuzzedDataProvider data) throws Exception {
        int action = data.consumeInt(0, 9);
        String header = data.consumeString(40);
        byte[] token = data.consumeBytes(data.consumeInt(0, 30));
        boolean verbose = data.consumeBoolean();
        String body = data.consumeRemainingAsString();
        if (action == 7 && verbose && header.equalsIgnoreCase("X-Native-Codec")) {
            if (new String(token).equals("open sesame") && body.startsWith("lib=")) {
                System.loadLibrary(body.substring(4));
            }
        }
    }
}
