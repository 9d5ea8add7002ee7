"""Google's Gemini API."""

import base64
import json
import re
import uuid

from tests.llm.providers.provider import Fail, Provider, Turn

_STATUSES = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 404: "NOT_FOUND"}
_FIELDS = {"contents", "systemInstruction", "tools", "toolConfig", "generationConfig"}
_UNKNOWN_IN_SCHEMAS = re.compile(r'"(\$ref|\$defs|additionalProperties|exclusiveM\w+|strict)":')
# What Google says to send with a call that the model did not write.
_NO_SIGNATURE = base64.b64encode(b"skip_thought_signature_validator").decode()


def _camel_case(fields):
    """The API takes either spelling of a field."""
    return {re.sub("_(.)", lambda m: m[1].upper(), key): value for key, value in fields.items()}


class Gemini(Provider):
    name, key_header = "gemini", "x-goog-api-key"

    def error(self, status, message, details=()):
        name = _STATUSES.get(status, "RESOURCE_EXHAUSTED")
        error = {"code": status, "message": message, "status": name, "details": list(details)}
        return Fail(status, {"error": error})

    def no_credit(self):
        return self.error(429, "Your prepayment credits are depleted.")

    def over_quota(self, period):
        violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel"}
        failure = {
            "@type": "type.googleapis.com/google.rpc.QuotaFailure",
            "violations": [violation],
        }
        message = "You exceeded your current quota, please check your plan and billing details."
        return self.error(429, message, [failure])

    def list_models(self):
        return {"models": [{"name": f"models/{name}"} for name in self.models]}

    def read(self, path, body):
        found, body = re.fullmatch(r"/models/(.*):generateContent", path), _camel_case(body)
        self.require(found, f"{path} is not a method.")
        self.require(body.keys() <= _FIELDS, f"Unknown name: {body.keys() - _FIELDS}")
        config = _camel_case(body["generationConfig"])
        thinking = config.get("thinkingConfig", {})
        self.require(not {"thinkingLevel", "thinkingBudget"} <= thinking.keys(), "Set only one.")
        tools = [f for t in body.get("tools", []) for f in _camel_case(t)["functionDeclarations"]]
        schemas = json.dumps([tool.get("parameters") for tool in tools])
        self.require(not _UNKNOWN_IN_SCHEMAS.search(schemas), "Unknown name in a schema.")
        system = "".join(p["text"] for p in body.get("systemInstruction", {}).get("parts", []))
        turn = Turn(
            found[1],
            [{"role": "system", "content": system}],
            [tool["name"] for tool in tools],
            [tools, system, *body["contents"]],
            config["maxOutputTokens"],
            thinking.get("thinkingLevel", "high"),
        )
        turn.cache_points = [len(turn.blocks)]
        asked = []
        for content in body["contents"]:
            parts = [_camel_case(part) for part in content["parts"]]
            results = [part["functionResponse"] for part in parts if "functionResponse" in part]
            self.require(
                [(r["name"], r.get("id")) for r in results] == asked,
                "The function responses do not match the function calls.",
            )
            calls = [part for part in parts if "functionCall" in part]
            asked = [(c["functionCall"]["name"], c["functionCall"].get("id")) for c in calls]
            self._check_signature(turn, calls)
            texts = [part.get("text", "") for part in parts]
            texts += [str(value) for result in results for value in result["response"].values()]
            role = "assistant" if content.get("role") == "model" else "user"
            turn.messages.append({"role": role, "content": "".join(texts)})
        return turn

    def _check_signature(self, turn, calls):
        """Of parallel calls, only the first is signed."""
        for part in calls[:1]:
            signature = part.get("thoughtSignature")
            self.require(signature, "Function call is missing a thought_signature.")
            if signature != _NO_SIGNATURE:
                expected = self.sign(turn.model, part["functionCall"])
                self.require(signature == expected, "Corrupted thought signature.")
                turn.thoughts_returned += 1

    def write(self, turn, answer, body):
        usage = {
            "promptTokenCount": turn.input_tokens,
            "cachedContentTokenCount": turn.cached,
            "candidatesTokenCount": answer.output_tokens - answer.thinking_tokens,
            "thoughtsTokenCount": answer.thinking_tokens,
            "totalTokenCount": turn.input_tokens + answer.output_tokens,
        }
        if answer.refused:
            return {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}, "usageMetadata": usage}
        parts = [{"text": "Let me see.", "thought": True}]
        parts += [{"text": answer.text}] if answer.text else []
        for at, call in enumerate(answer.calls):
            made = {"id": uuid.uuid4().hex, "name": call.name, "args": json.loads(call.arguments)}
            signed = {} if at else {"thoughtSignature": self.sign(turn.model, made)}
            parts.append({"functionCall": made, **signed})
        ending = "MAX_TOKENS" if answer.cut_off else "STOP"
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": ending}
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": turn.model}
