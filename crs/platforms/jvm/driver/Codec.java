package crsjvm;

import java.io.*;
import java.util.*;
import java.util.zip.*;

/** The ways in which a format may want a value written. */
enum Codec {
    PLAIN,
    BASE64,
    PERCENT,
    HEX,
    BACKSLASH,
    QUOTED,
    ENTITIES,
    BASE64_URL,
    UNICODE,
    DOUBLED,
    PERCENT_TWICE,
    REVERSED,
    ROT13,
    GZIP_BASE64,
    DEFLATE_BASE64;

    static final List<Codec> ALL = Arrays.asList(values());

    String encode(String text) {
        switch (this) {
            case BASE64:
                return Base64.getEncoder().encodeToString(Text.bytes(text));
            case BASE64_URL:
                return Base64.getUrlEncoder().withoutPadding().encodeToString(Text.bytes(text));
            case QUOTED:
                return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
            case DOUBLED:
                return text.replace("'", "''").replace("\"", "\"\"");
            case PERCENT_TWICE:
                return PERCENT.encode(PERCENT.encode(text));
            case REVERSED:
                return new StringBuilder(text).reverse().toString();
            case GZIP_BASE64:
            case DEFLATE_BASE64:
                return BASE64.encode(compress(text));
            case PLAIN:
                return text;
            default:
                StringBuilder all = new StringBuilder();
                for (char c : text.toCharArray()) all.append(encode(c));
                return all.toString();
        }
    }

    private String encode(char c) {
        String hex = Integer.toHexString(0x100 | c).substring(1);
        if (this == HEX) return hex;
        if (this == ROT13 && c < 128 && Character.isLetter(c)) {
            return String.valueOf((char) ((c | 32) < 'n' ? c + 13 : c - 13));
        }
        if (this == ROT13 || Text.inWord(c)) return String.valueOf(c);
        if (this == PERCENT) return "%" + hex.toUpperCase(Locale.ROOT);
        return this == ENTITIES ? "&#" + (int) c + ";" : this == UNICODE ? "\\u00" + hex : "\\" + c;
    }

    private String compress(String text) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        try (OutputStream stream =
                this == GZIP_BASE64 ? new GZIPOutputStream(all) : new DeflaterOutputStream(all)) {
            stream.write(Text.bytes(text));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return Text.of(all.toByteArray());
    }

    /** For HEX alone: the plan is written in it. */
    String decode(String hex) {
        StringBuilder text = new StringBuilder();
        for (int at = 0; at + 2 <= hex.length(); at += 2) {
            text.append((char) Integer.parseInt(hex.substring(at, at + 2), 16));
        }
        return text.toString();
    }

    /** Plain more often than not, and the common ones more often than the rare. */
    static Codec any() {
        return Text.oneIn(2) ? PLAIN : ALL.get(1 + Text.below(1 + Text.below(ALL.size() - 1)));
    }
}
