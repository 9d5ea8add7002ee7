"""Anthropic's Messages API."""

import json
import re
import uuid

from tests.llm.providers.provider import Fail, Provider, Turn

_FIELDS = {"model", "messages", "max_tokens", "system", "tools", "tool_choice", "thinking"}
_ERRORS = {400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error"}


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(blocks):
    return "".join(b.get("text") or _text(_blocks(b.get("content", []))) for b in blocks)


class Anthropic(Provider):
    name, key_header = "anthropic", "x-api-key"

    def error(self, status, message):
        return Fail(
            status, {"type": "error", "error": {"type": _ERRORS[status], "message": message}}
        )

    def no_credit(self):
        return self.error(400, "You have reached your specified API usage limits.")

    def list_models(self):
        return {"data": [{"id": name, "type": "model"} for name in self.models], "has_more": False}

    def read(self, path, body):
        self.require(path == "/v1/messages", f"{path} is not the Messages API.")
        extra = body.keys() - _FIELDS - {"output_config", "metadata", "stream"}
        self.require(not extra, f"{extra}: Extra inputs are not permitted")
        self.require("max_tokens" in body, "max_tokens: Field required")
        tools = body.get("tools", [])
        turn = Turn(
            body["model"],
            [{"role": "system", "content": _text(_blocks(body.get("system", [])))}],
            [tool["name"] for tool in tools],
            [],
            body["max_tokens"],
            self._effort(body),
        )
        for block in [*tools, *_blocks(body.get("system", []))]:
            self._add(turn, block)
        unanswered = set()
        for message in body["messages"]:
            blocks = _blocks(message["content"])
            results = {b["tool_use_id"] for b in blocks if b["type"] == "tool_result"}
            self.require(results == unanswered, "Each `tool_use` needs a `tool_result` after it.")
            unanswered = {b["id"] for b in blocks if b["type"] == "tool_use"}
            self.require(all(re.fullmatch(r"[\w-]+", i) for i in unanswered), "Bad `tool_use.id`.")
            self.require(all(b.get("text", "x").strip() for b in blocks), "A text block is empty.")
            self._check_thinking(turn, blocks)
            for block in blocks:
                self._add(turn, block)
            turn.messages.append({"role": message["role"], "content": _text(blocks)})
        self.require(turn.messages[-1]["role"] == "user", "Prefill is not supported.")
        self.require(len(turn.cache_points) <= 4, "At most 4 blocks may have `cache_control`.")
        return turn

    def _effort(self, body):
        facts, thinking = self.facts(body["model"]), body.get("thinking", {})
        if thinking.get("type") == "enabled":
            self.require(not facts.get("supports_adaptive_thinking"), "Use adaptive thinking.")
            self.require(1024 <= thinking["budget_tokens"] < body["max_tokens"], "Bad budget.")
            return "low"
        if thinking or facts.get("thinking_always_on"):
            self.require(facts.get("supports_adaptive_thinking"), "No adaptive thinking.")
            return body.get("output_config", {}).get("effort", "high")
        return None

    def _add(self, turn, block):
        turn.blocks.append({key: value for key, value in block.items() if key != "cache_control"})
        if "cache_control" in block:
            turn.cache_points.append(len(turn.blocks))

    def _check_thinking(self, turn, blocks):
        """A block is bound to the account, to all before it, and here to the rest of its turn."""
        for at, block in enumerate(blocks):
            if block["type"] == "thinking":
                signature = self.sign(turn.model, turn.blocks, block["thinking"], blocks[at + 1 :])
                self.require(
                    at == 0 and block["signature"] == signature,
                    "Invalid `signature` in `thinking` block.",
                )
                turn.thoughts_returned += 1

    def write(self, turn, answer, body):
        content = [{"type": "text", "text": answer.text}] if answer.text else []
        for call in answer.calls:
            use = {"id": f"toolu_{uuid.uuid4().hex}", "name": call.name}
            content.append({"type": "tool_use", **use, "input": json.loads(call.arguments)})
        if answer.thinking_tokens:
            thought = "Let me see." * (body.get("thinking", {}).get("display") == "summarized")
            signature = self.sign(turn.model, turn.blocks, thought, content)
            content.insert(0, {"type": "thinking", "thinking": thought, "signature": signature})
        ending = {"stop_reason": "tool_use" if answer.calls else "end_turn"}
        if answer.cut_off:
            ending = {"stop_reason": "max_tokens"}
        if answer.refused:
            details = {"type": "refusal", "category": "cyber", "explanation": "It was declined."}
            ending = {"stop_reason": "refusal", "stop_details": details}
        usage = {
            "input_tokens": turn.input_tokens - turn.cached - turn.cache_written,
            "cache_read_input_tokens": turn.cached,
            "cache_creation_input_tokens": turn.cache_written,
            "output_tokens": answer.output_tokens,
        }
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
        return {**message, "model": turn.model, "content": content, "usage": usage, **ending}
