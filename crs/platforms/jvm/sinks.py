"""The calls in Java that turn text into an action, which are those that Jazzer watches."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sink:
    """Methods that act on text. `types` are simple class names, and `new` is a constructor.

    One that only `prepares` builds the value that a later call acts on.
    """

    kind: str
    types: tuple[str, ...]
    methods: tuple[str, ...]
    prepares: bool = False


def _sink(kind: str, types: str, methods: str, *, prepares: bool = False) -> Sink:
    return Sink(kind, tuple(types.split()), tuple(methods.split()), prepares)


SINKS = (
    _sink("process", "ProcessBuilder", "new command"),
    _sink("process", "Runtime", "exec"),
    _sink("process", "CommandLine", "new parse"),
    _sink("SQL", "Statement", "execute executeQuery executeUpdate executeLargeUpdate addBatch"),
    _sink("SQL", "Connection", "prepareStatement prepareCall", prepares=True),
    _sink("SQL", "EntityManager", "createNativeQuery"),
    _sink("SQL", "JdbcTemplate", "execute query queryForList queryForObject update"),
    _sink("LDAP", "DirContext InitialDirContext LdapContext InitialLdapContext", "search"),
    _sink("JNDI", "Context InitialContext DirContext InitialDirContext", "lookup lookupLink"),
    _sink("XPath", "XPath", "compile evaluate evaluateExpression"),
    _sink("script", "ScriptEngine ELProcessor", "eval"),
    _sink("script", "ExpressionFactory", "createValueExpression createMethodExpression"),
    _sink("script", "ConstraintValidatorContext", "buildConstraintViolationWithTemplate"),
    _sink("deserialisation", "ObjectInputStream", "new readObject readUnshared"),
    _sink("deserialisation", "SerializationUtils", "deserialize"),
    _sink("reflection", "Class", "forName"),
    _sink("reflection", "ClassLoader URLClassLoader", "loadClass"),
    _sink("reflection", "ClassUtils", "getClass forName"),
    _sink("reflection", "System Runtime", "load loadLibrary mapLibraryName"),
    _sink("file", "FileInputStream FileOutputStream FileReader FileWriter RandomAccessFile", "new"),
    _sink(
        "file",
        "Files",
        "readAllBytes readAllLines readString lines write writeString newInputStream "
        "newOutputStream newBufferedReader newBufferedWriter newByteChannel copy move delete "
        "deleteIfExists createFile createDirectory createDirectories",
    ),
    _sink("file", "FileChannel", "open"),
    _sink("file", "File", "new", prepares=True),
    _sink("file", "Path Paths", "get of resolve resolveSibling", prepares=True),
    _sink("URL", "URL", "openStream openConnection getContent"),
    _sink("URL", "Socket", "new connect"),
    _sink("URL", "HttpClient", "send sendAsync execute"),
    _sink("URL", "URL URI InetSocketAddress", "new create", prepares=True),
    _sink("XML", "DocumentBuilder SAXParser XMLReader", "parse"),
    _sink("XML", "XMLInputFactory", "createXMLStreamReader createXMLEventReader"),
    _sink("regular expression", "Pattern", "compile matches"),
    _sink("regular expression", "String", "matches replaceAll replaceFirst split"),
)
