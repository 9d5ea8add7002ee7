"""Keeping the other users of a machine from a server on its loopback address."""

import ipaddress
import os
import socket
import struct
from pathlib import Path

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_REFUSAL = "This server answers only the user who started it.\n"


def for_this_user(app: ASGIApp, listener: socket.socket) -> ASGIApp:
    """Root is let in too. To listen on any other address is to invite others."""
    if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        return app
    users = {"0", str(os.getuid()), os.environ.get("SUDO_UID", "0")}

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        allowed = scope["client"] and _owner(scope["client"], scope["server"]) in users
        await (app if allowed else PlainTextResponse(_REFUSAL, 403))(scope, receive, send)

    return guarded


def _owner(client: tuple[str, int], server: tuple[str, int]) -> str | None:
    """The user id of the client's socket. An IPv6 socket can reach an IPv4 address."""
    ways = [("tcp6", "")] if ":" in client[0] else [("tcp", ""), ("tcp6", "::ffff:")]
    # A table is no snapshot, and may skip a line while other connections come and go.
    for table, prefix in ways * 3:
        ends = " ".join(_as_listed(prefix + host, port) for host, port in (client, server))
        path = Path("/proc/net", table)
        for line in path.read_text().splitlines() if path.exists() else ():
            # A socket that has been closed has no inode, and is listed as root's.
            if f" {ends} " in line and (fields := line.split())[9] != "0":
                return fields[7]
    return None


def _as_listed(host: str, port: int) -> str:
    words = struct.iter_unpack("I", ipaddress.ip_address(host).packed)
    return "".join(f"{word:08X}" for (word,) in words) + f":{port:04X}"
