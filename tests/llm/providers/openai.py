"""OpenAI's Responses API, and its Chat Completions."""

import uuid

from bench.proxy import completion
from tests.llm.providers.provider import Fail, Provider, Turn

_FIELDS = {"model", "input", "instructions", "tools", "tool_choice", "max_output_tokens"}
_OPTIONS = {"reasoning", "prompt_cache_key", "include", "store", "stream", "metadata"}


def _text(content):
    return content if isinstance(content, str) else "".join(p["text"] for p in content or ())


class OpenAI(Provider):
    name, key_header = "openai", "authorization"

    def error(self, status, message, kind="invalid_request_error", code=None):
        error = {"message": message, "type": kind, "param": None, "code": code}
        return Fail(status, {"error": error})

    def no_credit(self):
        message = "You exceeded your current quota, please check your plan and billing details."
        return self.error(429, message, "insufficient_quota", "credit_balance_exhausted")

    def list_models(self):
        return {"object": "list", "data": [{"id": name} for name in self.models]}

    def read(self, path, body):
        if path == "/chat/completions":
            return self._read_chat(body)
        self.require(path == "/responses", f"{path} is not an endpoint.")
        extra = body.keys() - _FIELDS - _OPTIONS
        self.require(not extra, f"Unknown parameter: {extra}")
        tools, system = body.get("tools", []), body.get("instructions", "")
        self.require(all("name" in tool for tool in tools), "Missing parameter: tools[0].name")
        turn = Turn(
            body["model"],
            [{"role": "system", "content": system}] if system else [],
            [tool["name"] for tool in tools],
            [tools, system, *body["input"]],
            body["max_output_tokens"],
            self._effort(body["model"], body.get("reasoning", {}).get("effort")),
        )
        turn.cache_points = [len(turn.blocks)]
        self._read_items(turn, body["input"])
        return turn

    def _read_items(self, turn, items):
        unanswered = set()
        for item, following in zip(items, [*items[1:], {}], strict=True):
            role, text = item.get("role", "assistant"), _text(item.get("content"))
            if item["type"] == "reasoning":
                whole = item.get("encrypted_content") == self.sign(turn.model, item["id"])
                self.require(whole, "The encrypted content could not be verified.")
                followed = following.get("type") == "function_call"
                followed |= following.get("role") == "assistant"
                self.require(followed, "A reasoning item lacks its required following item.")
                turn.thoughts_returned += 1
            elif item["type"] == "function_call":
                self.require(len(item["call_id"]) <= 64, "call_id is too long.")
                unanswered.add(item["call_id"])
            elif item["type"] == "function_call_output":
                self.require(item["call_id"] in unanswered, "No tool call found for an output.")
                unanswered.remove(item["call_id"])
                role, text = "tool", _text(item["output"])
            if role != "assistant" or turn.messages[-1]["role"] != role:
                turn.messages.append({"role": role, "content": text})
        self.require(not unanswered, "No tool output found for a function call.")

    def _read_chat(self, body):
        effort = self._effort(body["model"], body.get("reasoning_effort"))
        tools = [tool["function"]["name"] for tool in body.get("tools", [])]
        self.require(not (effort and "max_tokens" in body), "Use max_completion_tokens.")
        self.require(not (effort and tools), "Function tools with reasoning need /v1/responses.")
        limit = body.get("max_completion_tokens") or body["max_tokens"]
        blocks = [[body["messages"], body.get("tools", [])]]
        return Turn(body["model"], body["messages"], tools, blocks, limit, effort)

    def _effort(self, model, effort):
        reasons = self.facts(model).get("supports_reasoning")
        self.require(reasons or not effort, "Unsupported parameter: reasoning.effort")
        return (effort or "medium") if reasons else None

    def write(self, turn, answer, body):
        if answer.refused:
            raise self.error(400, "Flagged for possible cybersecurity risk.", code="cyber_policy")
        if "messages" in body:
            calls = [(call.name, call.arguments) for call in answer.calls]
            chat = completion({**body, "max_tokens": turn.max_output}, answer.text, calls)
            total = turn.input_tokens + answer.output_tokens
            chat["usage"] |= {"completion_tokens": answer.output_tokens, "total_tokens": total}
            return chat
        key = f"rs_{uuid.uuid4().hex}"
        secret = self.sign(turn.model, key)
        output = [{"type": "reasoning", "id": key, "summary": [], "encrypted_content": secret}]
        if answer.text:
            text = [{"type": "output_text", "text": answer.text, "annotations": []}]
            message = {"id": f"msg_{key}", "role": "assistant", "status": "completed"}
            output.append({"type": "message", **message, "content": text})
        for call in answer.calls:
            ids = {"id": f"fc_{uuid.uuid4().hex}", "call_id": f"call_{uuid.uuid4().hex}"}
            output.append({"type": "function_call", **ids, **vars(call), "status": "completed"})
        cache = {"cached_tokens": turn.cached, "cache_write_tokens": turn.cache_written}
        return {
            "id": f"resp_{uuid.uuid4().hex}",
            "object": "response",
            "created_at": 1,
            "model": turn.model,
            "status": "incomplete" if answer.cut_off else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if answer.cut_off else None,
            "output": output,
            "usage": {
                "input_tokens": turn.input_tokens,
                "input_tokens_details": cache,
                "output_tokens": answer.output_tokens,
                "output_tokens_details": {"reasoning_tokens": answer.thinking_tokens},
                "total_tokens": turn.input_tokens + answer.output_tokens,
            },
        }
