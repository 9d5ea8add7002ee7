"""All of the toy platform: a language, a crash report, and a fuzzer that tries each letter."""

import re
import string

import tree_sitter
import tree_sitter_bash

from crs.build.replay.run import replay_many
from crs.build.toolchain import Toolchain
from crs.code.languages import Language
from crs.crash.parser_base import Parser
from crs.crash.signature import signature
from crs.domain import Crash, Frame
from crs.platforms.engine import FuzzResult, Progress
from crs.platforms.platform import Platform

UNBOUND = re.compile(r"^(/\S+): line (\d+): (\w+): unbound variable")


class Bash(Language):
    name = "bash"
    grammar = tree_sitter.Language(tree_sitter_bash.language())
    suffixes = (".sh",)
    functions = "(function_definition) @function"
    entry = "fuzz_one"
    fuzzer_hooks = re.compile(entry)


def read_report(lines):
    file, line, variable = UNBOUND.match(lines[0]).groups()
    stack = (Frame(function="?", file=file, line=int(line)),)
    return Crash(tool="Bash", kind="unbound", stack=stack, variable=variable, text=lines[0])


class ShellToolchain(Toolchain):
    parsers = (Parser(UNBOUND, read_report),)


class Letters:
    def fuzz(self, workspace, fuzz_round):
        inputs = [*fuzz_round.seeds, *(letter.encode() for letter in string.ascii_lowercase)]
        found = zip(self.screen(workspace, fuzz_round.harness, inputs), inputs, strict=True)
        crashes = {bucket: [data] for bucket, data in found if bucket}
        return FuzzResult(Progress(executions=len(inputs), crashes=len(crashes)), crashes)

    def screen(self, workspace, harness, inputs):
        return [r.crash and signature(r.crash) for r in replay_many(workspace, harness, inputs)]

    def observe(self, workspace, harness, inputs):
        return None


class Shell(Platform):
    name = "Shell"
    project_languages = ("shell",)
    languages = (Bash(),)
    engine = Letters()
    toolchain = ShellToolchain


PLATFORM = Shell()
