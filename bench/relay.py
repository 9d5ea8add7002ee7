"""Lets a person, or a model with no API, stand in for the provider behind a real LiteLLM proxy.

  serve DIR         Park each request in DIR, and print the variables for `crs run`.
  take DIR          Claim a conversation that nobody is answering, and print all of it.
  show DIR ID       Print a request again, with all of its conversation.
  reply DIR ID      Answer it from standard input, then print that conversation's next turn.

A reply is text, then any number of tool calls:

  Any text.
  %% call TOOL
  %% name: a value on one line
  %% other:
  a value of several lines,
  taken exactly as it is

A value is read as JSON where the tool wants no string. `edits.0.old` names a part of a value.
"""

import argparse
import hashlib
import itertools
import json
import re
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from bench.errors import BenchError

Json = dict[str, Any]
JOBS = ("triage", "pov", "patch")
# Those of the middle models of OpenAI and Anthropic, in the price list of our LiteLLM.
_PRICES = (2, 10)
_PATIENCE = 4 * 3600


def _write(path: Path, value: object) -> None:
    draft = path.with_suffix(".tmp")
    draft.write_text(json.dumps(value))
    draft.replace(path)


def _read(path: Path) -> Json:
    value: Json = json.loads(path.read_text())
    return value


def serve(folder: Path, jobs: Sequence[str]) -> None:
    """The other jobs are given a model that the proxy does not list, and so do not run."""
    from bench.proxy import LiteLLM, Upstream, completion

    for name in ("requests", "waiting", "replies", "taken"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for stale in [*folder.glob("waiting/*"), *folder.glob("taken/*")]:
        stale.unlink()
    numbers = itertools.count(len(list((folder / "requests").iterdir())) + 1)

    def park(request: Json) -> tuple[int, bytes]:
        number = next(numbers)
        messages = request["messages"]
        opening = list(itertools.takewhile(lambda m: m["role"] != "assistant", messages))
        ticket = {
            "id": number,
            "job": request["model"].removeprefix("relay-"),
            "conversation": hashlib.sha256(json.dumps(opening).encode()).hexdigest()[:12],
            "turn": 1 + sum(message["role"] == "assistant" for message in messages),
        }
        _write(folder / f"requests/{number}.json", {**ticket, "request": request})
        _write(folder / f"waiting/{number}.json", ticket)
        while not (folder / f"replies/{number}.json").exists():
            time.sleep(0.1)
        answer = _read(folder / f"replies/{number}.json")
        return 200, json.dumps(completion(request, answer["text"], answer["calls"])).encode()

    upstream = Upstream(park)
    models = [upstream.deployment(f"relay-{job}", _PRICES) for job in jobs]
    for model in models:
        model["litellm_params"]["timeout"] = _PATIENCE
    proxy = LiteLLM(
        folder, {"model_list": models, "litellm_settings": {"request_timeout": _PATIENCE}}
    )
    variables = {
        "AIXCC_LITELLM_HOSTNAME": proxy.url,
        "LITELLM_KEY": proxy.key,
        "CRS_LLM_TIMEOUT": _PATIENCE,
        **{f"CRS_{job.upper()}_MODELS": f"relay-{job}" for job in JOBS},
    }
    text = "".join(f"export {name}={value}\n" for name, value in variables.items())
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    (folder / "env").unlink(missing_ok=True)
    try:
        proxy.start()
        (folder / "env").write_text(text)
        print(f"{text}# These are also in {folder / 'env'}. Ctrl-C ends the relay.", flush=True)
        signal.pause()
    except KeyboardInterrupt:
        pass
    finally:
        proxy.kill()


def take(folder: Path, seconds: float) -> str:
    """Of the free conversations, one that has begun goes first."""
    for _ in _for(seconds):
        for ticket in sorted(_waiting(folder), key=lambda t: (t["turn"] == 1, t["id"])):
            with suppress(FileExistsError):
                (folder / "taken" / ticket["conversation"]).touch(exist_ok=False)
                return render(_request(folder, ticket["id"]), whole=True)
    return "No conversation is waiting."


def next_turn(folder: Path, conversation: str, seconds: float) -> str:
    """Nothing says that a conversation has ended, so one that stays silent is set free."""
    for _ in _for(seconds):
        for ticket in (t for t in _waiting(folder) if t["conversation"] == conversation):
            return render(_request(folder, ticket["id"]), whole=False)
    (folder / "taken" / conversation).unlink(missing_ok=True)
    return "The conversation has no further turn for you."


def _for(seconds: float) -> Iterator[None]:
    end = time.monotonic() + seconds
    yield
    while time.monotonic() < end:
        time.sleep(0.3)
        yield


def _waiting(folder: Path) -> list[Json]:
    if not (folder / "waiting").is_dir():
        raise BenchError(f"{folder} has no relay; start one with `serve`")
    tickets = []
    for path in (folder / "waiting").glob("*.json"):
        with suppress(FileNotFoundError):  # just answered
            tickets.append(_read(path))
    return tickets


def _request(folder: Path, number: int) -> Json:
    if not (path := folder / f"requests/{number}.json").exists():
        raise BenchError(f"there is no request {number} in {folder}")
    return _read(path)


def render(parked: Json, *, whole: bool) -> str:
    messages = parked["request"]["messages"]
    lines = [
        "===== REQUEST {id} ({job}, conversation {conversation}, turn {turn})".format(**parked)
    ]
    if whole or parked["turn"] == 1:
        for tool in parked["request"].get("tools") or []:
            function = tool["function"]
            lines += [f"----- tool {function['name']}", function.get("description", "")]
            lines.append(json.dumps(function.get("parameters", {})))
    else:
        answered = max(n for n, message in enumerate(messages) if message["role"] == "assistant")
        messages = messages[answered + 1 :]
    for message in messages:
        role = "tool result" if message["role"] == "tool" else message["role"]
        lines += [f"----- {role}", str(message.get("content") or "")]
        for call in message.get("tool_calls") or []:
            lines.append(f"%% call {call['function']['name']} {call['function']['arguments']}")
    return "\n".join([*lines, f"===== END OF REQUEST {parked['id']}"])


def parse_reply(typed: str, tools: list[Json]) -> Json:
    schemas = {t["function"]["name"]: t["function"].get("parameters", {}) for t in tools}
    text, *parts = re.split(r"^%% ", typed, flags=re.MULTILINE)
    calls: list[tuple[str, Json]] = []
    for part in parts:
        head, _, rest = part.partition("\n")
        if found := re.fullmatch(r"call\s+(\S+)\s*", head):
            calls.append((found[1], {}))
        elif calls and (found := re.fullmatch(r"([\w.-]+): ?(.*)", head)):
            name, arguments = calls[-1]
            value, rest = (found[2], rest) if found[2].strip() else (rest.removesuffix("\n"), "")
            _place(arguments, found[1].split("."), value, schemas.get(name, {}))
        else:
            raise BenchError(f"expected `%% call TOOL`, or `%% name:` after one, not `%% {head}`")
        if rest.strip():
            raise BenchError(f"the lines after `%% {head}` belong to no argument")
    return {"text": text.strip(), "calls": [(name, json.dumps(a)) for name, a in calls]}


def _place(holder: Any, path: list[str], value: str, schema: Json) -> None:
    key: str | int = path[0]
    if isinstance(holder, list):
        if not path[0].isdigit() or (key := int(path[0])) > len(holder):
            raise BenchError("the items of a list are numbered in order, from 0")
        holder += [None] * (key == len(holder))
        schema = schema.get("items", {})
    else:
        holder.setdefault(key, None)
        schema = schema.get("properties", {}).get(key, {})
    if len(path) > 1:
        holder[key] = holder[key] or ([] if path[1].isdigit() else {})
        _place(holder[key], path[1:], value, schema)
    elif any(s.get("type", "string") == "string" for s in schema.get("anyOf", [schema])):
        holder[key] = value
    else:
        try:
            holder[key] = json.loads(value)
        except ValueError:
            raise BenchError(f"{key} must be JSON, not {value!r}") from None


def reply(folder: Path, number: int, typed: str) -> str:
    """Returns the request's conversation."""
    parked = _request(folder, number)
    if not (ticket := folder / f"waiting/{number}.json").exists():
        raise BenchError(f"request {number} is not waiting")
    answer = parse_reply(typed, parked["request"].get("tools") or [])
    ticket.unlink()
    _write(folder / f"replies/{number}.json", answer)
    return str(parked["conversation"])


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m bench.relay", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for name in ("serve", "take", "show", "reply"):
        command = commands.add_parser(name)
        command.add_argument("folder", type=Path)
        if name == "serve":
            command.add_argument("--job", choices=JOBS, action="append", help="default: all")
        if name in ("show", "reply"):
            command.add_argument("id", type=int)
        if name in ("take", "reply"):
            command.add_argument("--wait", type=float, default=90, help="seconds, for the next")
    args = parser.parse_args()
    try:
        if args.command == "serve":
            serve(args.folder, args.job or JOBS)
        elif args.command == "show":
            print(render(_request(args.folder, args.id), whole=True))
        elif args.command == "take":
            print(take(args.folder, args.wait))
        else:
            print(next_turn(args.folder, reply(args.folder, args.id, sys.stdin.read()), args.wait))
    except BenchError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
