"""Addresses that the input names: JNDI names and URLs are limited in scheme and host."""

import re
from collections.abc import Iterator

from crs.platforms.jvm.templates.analysis.allowlists import listing, literals, own_lists, prose
from crs.platforms.jvm.templates.analysis.built_strings import HOLE, trace_string
from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.flow import constant, origins
from crs.platforms.jvm.templates.analysis.symbols import is_visible, type_of
from crs.platforms.jvm.templates.analysis.syntax import Node, quoted, simple
from crs.platforms.jvm.templates.editing.guards import refuse
from crs.platforms.jvm.templates.editing.statements import member
from crs.platforms.templating.fix import Change, Fix, attempt

# JNDI takes what stands before a colon for a scheme, unless a slash comes first.
_REMOTE_NAME = r'$V.matches("(?s)(?!java:)[^/]*:.*")'
_HOST = re.compile(r"\bhttps?://([\w.-]+\w)")
_NOT_A_SERVICE = re.compile(r"(?i)apache\.org|w3\.org|opensource|gnu\.org|github|evil|attack")
# A file: URL with a host is fetched by FTP, and a jar: URL holds another.
_LOCAL = r'$U.toString().matches("(?is)(?:jar:)?file:(?!//[^/]).*|(?:classpath|data|jrt):.*")'


def lookups(context: CrashContext) -> Iterator[Fix]:
    for sink in context.sinks("lookup|lookupLink|doLookup"):
        why = f"{sink.where} looks up any name, a remote URL too. Only local names are now taken."
        if name := sink.argument(0):
            yield from attempt(
                why, 1, refuse, context, name, _REMOTE_NAME, "Invalid name", "String"
            )


def requests(context: CrashContext) -> Iterator[Fix]:
    found = (each for sink in context.sinks(r"\w+") for each in origins(context, sink))
    addresses = [each for each in dict.fromkeys(found) if _kind(each)]
    for number, address in enumerate(addresses[:3]):
        cause = f"{address.where} connects to any host that the input names."
        for test, how, score in _tests(context, address):
            why = f"{cause} It is now limited to {how}."
            yield from attempt(why, score * 0.8**number, _limited, context, address, test)


def _kind(node: Node) -> str:
    if not node.arguments or all(constant(each) is not None for each in node.arguments):
        return ""
    if node.is_call("URL|URI"):
        return node.name
    if node.is_call("create|resolve") and "URI" in map(
        simple, (node["object"].text, type_of(node["object"]))
    ):
        return "URI"
    is_socket = node.is_call("Socket|InetSocketAddress|getByName")
    return "host" if is_socket and type_of(node.argument(0)) == "String" else ""


def _tests(context: CrashContext, address: Node) -> Iterator[tuple[str, str, float]]:
    """Conditions for an address, `$U`, to be allowed."""
    is_host = _kind(address) == "host"
    host = "$U" if is_host else "$U.getHost()"
    local = "" if is_host else f"{_LOCAL} || "
    if not is_host:
        yield from ((test, "the host of its base", 1) for test in _same_host(context, address))
    for test in own_lists(address, "host|domain"):
        yield test.replace("$V", host), "the hosts that it lists", 0.95
    text = "\n".join([*literals(context, tests=False), prose(context)])
    hosts = {each for each in _HOST.findall(text) if not _NOT_A_SERVICE.search(each)}
    tested = "\n".join([*literals(context, tests=True), text])
    if re.search(r"\b(localhost|127\.0\.0\.1)\b", tested):
        hosts |= {"localhost", "127.0.0.1"}
    # Jazzer reports every connection that its harness has not allowed.
    if hosts:
        score = 0.9 if "allowNetworkConnections" in context.harness else 0.6
        test = f"{listing(hosts)}.contains({host})"
        yield local * ("file:" in tested) + test, "the hosts that the project names", score
    if not is_host:
        yield _LOCAL, "local resources", 0.8


def _same_host(context: CrashContext, address: Node) -> Iterator[str]:
    first = address.argument(0)
    base = address["object"] if address.is_call("resolve") else first
    if simple(type_of(base)) in ("URL", "URI") and base.is_pure:
        scheme = "getProtocol" if _kind(address) == "URL" else "getScheme"
        yield " && ".join(
            f"java.util.Objects.equals({base.tight}.{part}(), $U.{part}())"
            for part in (scheme, "getAuthority")
        )
    elif fixed := re.match(
        rf"https?://([^/{HOLE}]+)(?<![.@:]){HOLE}", trace_string(context, first).text
    ):
        yield f"{quoted(fixed[1])}.equals($U.getAuthority())"
    elif len(terms := first.operands) > 1 and terms[0].is_pure and is_visible(terms[0], address):
        own = f"java.net.URI.create(String.valueOf({terms[0].text})).getAuthority()"
        if constant(terms[0]) is None:
            yield f"java.util.Objects.equals({own}, $U.getAuthority())"


def _limited(context: CrashContext, address: Node, test: str) -> list[Change]:
    kind = _kind(address)
    value, type_ = (address.argument(0), "String") if kind == "host" else (address, "")
    type_ = type_ or f"java.net.{kind}"
    if "Objects.equals" in test or not test.startswith(("$U", "java.")):
        return refuse(context, value, f"!({test.replace('$U', '$V')})", "Forbidden address", type_)
    body = test.replace("$U", "address").replace(" || ", "\n            || ")
    helper = f"private static boolean $N({type_} address) {{\n    return {body};\n}}"
    name, added = member(address, "isAllowedAddress", helper)
    return [*refuse(context, value, f"!{name}($V)", "Forbidden address", type_), added]
