package crsjvm;

import java.lang.reflect.*;
import java.util.*;

/**
 * An input, cut up as the harness's calls of FuzzedDataProvider cut it, so that one value can
 * change and leave the others as they were. A `byte[]` harness has one field.
 */
final class Fields {
    enum Kind {
        STRING,
        BYTES,
        REST,
        NUMBER
    }

    private static final class Field {
        Kind kind;

        /** The most characters or bytes that the call takes. */
        int most;

        long least, result = -1;

        /** The index of the number that gave `most`. */
        int sizedBy = -1;
    }

    private static final int MOST = 256;
    private final List<Field> shape;
    private final List<String> values;

    private Fields(List<Field> shape, List<String> values) {
        this.shape = shape;
        this.values = values;
    }

    static Fields whole(String data) {
        Fields fields = new Fields(new ArrayList<>(), new ArrayList<>());
        fields.add(Kind.REST, data);
        return fields;
    }

    private Field add(Kind kind, String value) {
        Field field = new Field();
        field.kind = kind;
        shape.add(field);
        values.add(value);
        return field;
    }

    List<Integer> indexes(boolean numbers) {
        List<Integer> found = new ArrayList<>();
        for (int i = 0; i < shape.size(); i++) {
            if (shape.get(i).kind == Kind.NUMBER == numbers) found.add(i);
        }
        return found;
    }

    String get(int index) {
        return values.get(index);
    }

    Fields with(int index, String value) {
        Fields changed = new Fields(shape, new ArrayList<>(values));
        changed.values.set(index, value);
        int size = shape.get(index).sizedBy;
        return size < 0 ? changed : changed.withNumber(size, value.length());
    }

    Fields withNumber(int index, long value) {
        char[] digits = new char[values.get(index).length()];
        value -= shape.get(index).least;
        for (int i = 0; i < digits.length; i++, value >>= 8) digits[i] = (char) (value & 255);
        return with(index, new String(digits));
    }

    /** Strings and bytes are read from the front, and numbers from the back. */
    String encode() {
        if (shape.size() == 1 && shape.get(0).kind == Kind.REST) return values.get(0);
        StringBuilder head = new StringBuilder(), tail = new StringBuilder();
        for (int i = 0; i < shape.size(); i++) {
            Field field = shape.get(i);
            String value = values.get(i);
            int most = field.sizedBy < 0 ? field.most : value.length();
            if (field.kind == Kind.NUMBER) {
                tail.insert(0, value);
            } else if (field.kind == Kind.REST) {
                head.append(value);
            } else if (field.kind == Kind.BYTES) {
                head.append(value, 0, Math.min(most, value.length()));
                if (i + 1 < shape.size()) {
                    head.append(Text.repeat("\0", Math.min(most, 4096) - value.length()));
                }
            } else {
                head.append(
                        value.substring(0, Math.min(most, value.length())).replace("\\", "\\\\"));
                // A backslash before anything but another ends a string.
                if (value.length() < most) head.append("\\\n");
            }
        }
        return head.append(tail).toString();
    }

    /** Stands between the harness and the real provider, and notes what each call takes. */
    static final class Recorder implements InvocationHandler {
        private final Fields fields = new Fields(new ArrayList<>(), new ArrayList<>());
        private String rest;
        private boolean ended;
        private boolean askedSize;
        Object provider;

        Recorder(String data) {
            rest = data;
        }

        /** What the harness never asked for is a field too: another path may ask for it. */
        Fields fields() {
            if (!ended && (!rest.isEmpty() || fields.indexes(false).isEmpty())) {
                fields.add(Kind.REST, rest);
            }
            ended = true;
            return fields;
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            Object result;
            try {
                result = method.invoke(provider, arguments);
            } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
            }
            String name = method.getName();
            if (!ended
                    && fields.shape.size() < MOST
                    && (name.startsWith("consume") || name.startsWith("pick"))) {
                Method remaining = method.getDeclaringClass().getMethod("remainingBytes");
                note(name, arguments, result, rest.length() - (Integer) remaining.invoke(provider));
            }
            askedSize = name.equals("remainingBytes");
            return result;
        }

        private void note(String name, Object[] arguments, Object result, int taken) {
            if (name.startsWith("pick")
                    || !(result instanceof String || result.getClass().isArray())) {
                noteNumber(arguments, result, taken);
                return;
            }
            String value = rest.substring(0, taken);
            rest = rest.substring(taken);
            if (name.startsWith("consumeRemaining")) {
                fields.add(Kind.REST, value);
                ended = true;
                return;
            }
            Field field =
                    result instanceof String
                            ? fields.add(Kind.STRING, Text.raw((String) result))
                            : fields.add(Kind.BYTES, value);
            boolean wide = !(result instanceof String || result instanceof byte[]);
            field.most = wide ? taken : (Integer) arguments[0];
            // Such a limit grows with the input.
            if (askedSize && field.kind == Kind.STRING) field.most = Integer.MAX_VALUE;
            int last = fields.shape.size() - 2;
            if (last >= 0 && fields.shape.get(last).result == field.most) field.sizedBy = last;
        }

        private void noteNumber(Object[] bounds, Object result, int taken) {
            int width =
                    result instanceof Integer || result instanceof Float
                            ? 4
                            : result instanceof Long || result instanceof Double
                                    ? 8
                                    : result instanceof Short || result instanceof Character
                                            ? 2
                                            : 1;
            long least = 0;
            if (bounds != null && bounds.length == 1) {
                width = 1;
            } else if (bounds != null
                    && bounds[0] instanceof Number
                    && bounds[1] instanceof Number
                    && !(result instanceof Float || result instanceof Double)) {
                least = ((Number) bounds[0]).longValue();
                long range = ((Number) bounds[1]).longValue() - least;
                width = (71 - Long.numberOfLeadingZeros(range)) / 8;
            }
            // Where the input ran out, zeros give the same value and leave room for another.
            String value = rest.substring(rest.length() - taken) + Text.repeat("\0", width - taken);
            rest = rest.substring(0, rest.length() - taken);
            Field field = fields.add(Kind.NUMBER, value);
            field.least = least;
            if (result instanceof Number) field.result = ((Number) result).longValue();
        }
    }
}
