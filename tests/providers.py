"""Each provider's protocol, limits and error bodies, for the scripted model.

They are written from the providers' documentation and litellm's source. No hosted model was called.
"""

import json
import re
from itertools import pairwise

from tests.scripted import Compatible, Refuse


def nodes(schema, root=None):
    """Every part of a schema, with references followed."""
    root = root or schema
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("anyOf", [])]
    for child in children + ([schema["items"]] if "items" in schema else []):
        yield from nodes(child, root)


def _is_open(node):
    untyped = not node.keys() & {"type", "anyOf"}
    return untyped or (node.get("type") == "object" and node.get("additionalProperties") is not False)


def _forces_a_tool(asked):
    return asked.body.get("tool_choice") not in (None, "auto")


def _in_openai_form(messages, schema=None, tools=(), **more):
    body = {"messages": messages} | {name: value for name, value in more.items() if value is not None}
    if schema:
        body["response_format"] = {"type": "json_schema", "json_schema": {"schema": schema}}
    if tools:
        body["tools"] = [{"function": {"name": name, "parameters": shape}} for name, shape in tools]
    return body


class OpenAI(Compatible):
    model = "openai/gpt-5.4-mini"
    _TAKES = (
        "model messages max_completion_tokens temperature top_p seed response_format tools tool_choice "
        "reasoning_effort stream"
    )

    def objection(self, asked):
        for name in asked.body.keys() - self._TAKES.split():
            if name == "max_tokens":
                message = (
                    "Unsupported parameter: 'max_tokens' is not supported with this model. "
                    "Use 'max_completion_tokens' instead."
                )
                return Refuse(400, message, code="unsupported_parameter", more={"param": name})
            return Refuse(
                400, f"Unknown parameter: '{name}'.", code="unknown_parameter", more={"param": name}
            )
        if asked.body.get("response_format", {}).get("json_schema", {}).get("strict"):
            parts = [*nodes(asked.schema)]
            if any(_is_open(n) or n.get("required", []) != [*n.get("properties", {})] for n in parts):
                return Refuse(400, "Invalid schema for response_format 'facts': objects must be closed.")
            if sum(len(node.get("enum", ())) for node in parts) > 1000:
                return Refuse(400, "Invalid schema for response_format 'facts': at most 1000 enum values.")
        return None


class Azure(OpenAI):
    """A reasoning model, deployed under a name that does not tell."""

    model = "azure/legal-prod"
    path = ""

    def objection(self, asked):
        if refusal := super().objection(asked):
            return refusal
        if asked.body.get("temperature", 1) != 1:
            message = (
                "Unsupported value: 'temperature' does not support 0.0 with this model. "
                "Only the default (1) value is supported."
            )
            return Refuse(400, message, code="unsupported_value", more={"param": "temperature"})
        return None


class DeepSeek(Compatible):
    """It thinks unless told not to."""

    model = "deepseek/deepseek-v4-flash"

    def objection(self, asked):
        if asked.format == "json_schema":
            return Refuse(400, "This response_format type is unavailable now", code="invalid_request_error")
        if asked.body.get("thinking") == {"type": "disabled"}:
            return None
        if _forces_a_tool(asked):
            return Refuse(
                400, "Thinking mode does not support this tool_choice", code="invalid_request_error"
            )
        if asked.tools and any(
            m["role"] == "assistant" and "reasoning_content" not in m for m in asked.messages
        ):
            return Refuse(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
        return None


class DashScope(Compatible):
    model = "dashscope/qwen3-30b-a3b"
    path = "/compatible-mode/v1"

    def objection(self, asked):
        if len(asked.body.get("input", ())) > 10:
            message = (
                "<400> InternalError.Algo.InvalidParameter: Value error, batch size is invalid, "
                "it should not be larger than 10.: input.contents"
            )
            return Refuse(400, message, code="InvalidParameter")
        if re.match(r"qwen3-\d+b", asked.body["model"]) and asked.body.get("enable_thinking") is not False:
            message = "parameter.enable_thinking must be set to false for non-streaming calls"
            return Refuse(400, message, code="invalid_parameter_error")
        return None


class Mistral(Compatible):
    model = "mistral/mistral-large-latest"

    def objection(self, asked):
        for before, message in pairwise(asked.messages):
            if (before["role"], message["role"]) == ("tool", "user"):
                return Refuse(400, "Unexpected role 'user' after role 'tool'", code="3230")
            if message["role"] == "assistant" and not (message.get("content") or message.get("tool_calls")):
                return Refuse(400, "Assistant message must have either content or tool_calls, but not none.")
            if message["role"] == "tool" and not re.fullmatch(r"[a-zA-Z0-9]{9}", message["tool_call_id"]):
                return Refuse(400, "Tool call id must be a-z, A-Z, 0-9, with a length of 9.")
        return None

    def error(self, refuse):
        return {"object": "error", "message": refuse.message, "type": "invalid_request", "code": refuse.code}


class Anthropic(Compatible):
    model = "anthropic/claude-haiku-4-5"
    path = ""
    thinks = False
    _STOPS = (("length", "max_tokens"), ("tool_calls", "tool_use"), ("content_filter", "refusal"))

    def read(self, sent):
        messages = [{"role": "system", "content": block["text"]} for block in sent.get("system", [])]
        for message in sent["messages"]:
            for block in message["content"]:
                if block["type"] == "tool_result":
                    messages.append({"role": "tool", "content": block["content"]})
                elif block["type"] == "text":
                    messages.append({"role": message["role"], "content": block["text"]})
        shape = sent.get("output_format") or sent.get("output_config", {}).get("format") or {}
        return _in_openai_form(
            messages,
            shape.get("schema"),
            [(tool["name"], tool["input_schema"]) for tool in sent.get("tools", [])],
            max_tokens=sent["max_tokens"],
            temperature=sent.get("temperature"),
            tool_choice=sent.get("tool_choice", {}).get("type"),
        )

    def objection(self, asked):
        thinking = self.thinks or asked.sent.get("thinking", {}).get("type") in ("enabled", "adaptive")
        if thinking and asked.body.get("temperature", 1) != 1:
            return Refuse(400, "`temperature` may only be set to 1 when thinking is enabled.")
        if thinking and _forces_a_tool(asked):
            return Refuse(400, "Thinking may not be enabled when tool_choice forces tool use.")
        for tool in asked.body.get("tools", []):
            names = tool["function"]["parameters"].get("properties", {})
            if not all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name) for name in names):
                pattern = "Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'"
                return Refuse(400, f"tools.0.custom.input_schema.properties: {pattern}")
        return self._past_a_limit([*nodes(asked.schema)]) if asked.format == "json_schema" else None

    @staticmethod
    def _past_a_limit(parts):
        members = [member for node in parts for member in node.get("properties", {}).values()]
        unions = sum("anyOf" in member or isinstance(member.get("type"), list) for member in members)
        optional = len(members) - sum(len(node.get("required", ())) for node in parts)
        if unions > 16:
            return Refuse(
                400,
                f"Schemas contains too many parameters with union types ({unions} parameters with type arrays "
                "or anyOf). Reduce the number of nullable or union-typed parameters (limit: 16).",
            )
        if optional > 24:
            return Refuse(400, f"Schemas contains too many optional parameters ({optional}) (limit: 24).")
        if any(map(_is_open, parts)):
            return Refuse(400, "output_format.schema: 'additionalProperties' must be explicitly set to false")
        return None

    def error(self, refuse):
        kind = refuse.code or "invalid_request_error"
        return {"type": "error", "error": {"type": kind, "message": refuse.message}, "request_id": "req_1"}

    def reply(self, asked, say):
        blocks = [{"type": "thinking", "thinking": say.thinking, "signature": "signed"}] * bool(say.thinking)
        blocks += [{"type": "text", "text": say.content}] * bool(say.content)
        for number, (name, given) in enumerate(say.calls):
            id_ = f"toolu_{len(asked.messages)}_{number}"
            blocks.append({"type": "tool_use", "id": id_, "name": name, "input": given})
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": asked.sent["model"],
            "content": blocks,
            "stop_reason": dict(self._STOPS).get(say.finish_reason, "end_turn"),
            "usage": {
                "input_tokens": say.prompt_tokens - say.cached_tokens,
                "cache_read_input_tokens": say.cached_tokens,
                "output_tokens": say.completion_tokens,
            },
        }


class ThinkingClaude(Anthropic):
    """It always thinks, so it cannot be made to call a tool."""

    model = "anthropic/claude-sonnet-5-5"
    thinks = True


class Bedrock(Anthropic):
    """Claude behind the Converse API."""

    model = "bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0"
    _STOPS = (("length", "max_tokens"), ("tool_calls", "tool_use"), ("content_filter", "content_filtered"))

    def read(self, sent):
        messages = [{"role": "system", "content": block["text"]} for block in sent.get("system", [])]
        for message in sent["messages"]:
            for block in message["content"]:
                if "toolResult" in block:
                    messages.append({"role": "tool", "content": block["toolResult"]["content"][0]["text"]})
                elif "text" in block:
                    messages.append({"role": message["role"], "content": block["text"]})
        shape = sent.get("outputConfig", {}).get("textFormat", {}).get("structure", {}).get("jsonSchema")
        tools = sent.get("toolConfig", {})
        return _in_openai_form(
            messages,
            shape and json.loads(shape["schema"]),
            [(t["toolSpec"]["name"], t["toolSpec"]["inputSchema"]["json"]) for t in tools.get("tools", [])],
            max_tokens=sent["inferenceConfig"]["maxTokens"],
            temperature=sent["inferenceConfig"].get("temperature"),
            tool_choice=next(iter(tools.get("toolChoice", ())), None),
        )

    def error(self, refuse):
        return {"message": refuse.message}

    def reply(self, asked, say):
        thought = {"reasoningContent": {"reasoningText": {"text": say.thinking, "signature": "signed"}}}
        blocks = [thought] * bool(say.thinking) + [{"text": say.content}] * bool(say.content)
        for number, (name, given) in enumerate(say.calls):
            id_ = f"tooluse_{len(asked.messages)}_{number}"
            blocks.append({"toolUse": {"toolUseId": id_, "name": name, "input": given}})
        return {
            "output": {"message": {"role": "assistant", "content": blocks}},
            "stopReason": dict(self._STOPS).get(say.finish_reason, "end_turn"),
            "usage": {
                "inputTokens": say.prompt_tokens - say.cached_tokens,
                "cacheReadInputTokens": say.cached_tokens,
                "outputTokens": say.completion_tokens,
                "totalTokens": say.prompt_tokens + say.completion_tokens,
            },
            "metrics": {"latencyMs": 1},
        }


class Gemini(Compatible):
    model = "gemini/gemini-3.5-flash"
    path = "/v1beta"
    _STOPS = (("length", "MAX_TOKENS"), ("content_filter", "RECITATION"))

    def read(self, sent):
        # Google takes a name in either spelling.
        def member(holder, name, default=None):
            return holder.get(name, holder.get(re.sub(r"_(\w)", lambda m: m[1].upper(), name), default))

        system = member(sent, "system_instruction", {"parts": []})
        messages = [{"role": "system", "content": part["text"]} for part in system["parts"]]
        for message in sent["contents"]:
            role = "assistant" if message.get("role") == "model" else "user"
            for part in message["parts"]:
                if result := member(part, "function_response"):
                    messages.append({"role": "tool", "content": json.dumps(result["response"])})
                elif "text" in part:
                    messages.append({"role": role, "content": part["text"]})
        config = member(sent, "generation_config")
        tools = [each for tool in sent.get("tools", []) for each in member(tool, "function_declarations")]
        return _in_openai_form(
            messages,
            member(config, "response_json_schema") or member(config, "response_schema"),
            [
                (tool["name"], tool.get("parameters") or member(tool, "parameters_json_schema"))
                for tool in tools
            ],
            max_tokens=member(config, "max_output_tokens"),
            temperature=config.get("temperature"),
        )

    def error(self, refuse):
        status = refuse.code or {400: "INVALID_ARGUMENT", 429: "RESOURCE_EXHAUSTED"}.get(refuse.status)
        return {"error": {"code": refuse.status, "message": refuse.message, "status": status} | refuse.more}

    def reply(self, asked, say):
        parts = [{"text": say.content}] * bool(say.content)
        parts += [
            {"functionCall": {"name": name, "args": given}, "thoughtSignature": "c2lnbmVk"}
            for name, given in say.calls
        ]
        candidate = {"finishReason": dict(self._STOPS).get(say.finish_reason, "STOP"), "index": 0}
        return {
            "candidates": [candidate | ({"content": {"role": "model", "parts": parts}} if parts else {})],
            "usageMetadata": {
                "promptTokenCount": say.prompt_tokens,
                "cachedContentTokenCount": say.cached_tokens,
                "candidatesTokenCount": say.completion_tokens - say.thinking_tokens,
                "thoughtsTokenCount": say.thinking_tokens,
                "totalTokenCount": say.prompt_tokens + say.completion_tokens,
            },
        }


class Ollama(Compatible):
    """Its own API, at /api/chat."""

    model = "ollama_chat/qwen3:8b"
    path = ""

    def read(self, sent):
        shape = sent.get("format")
        body = _in_openai_form(
            sent["messages"],
            shape if isinstance(shape, dict) else None,
            max_tokens=sent["options"].get("num_predict"),
            tools=[(t["function"]["name"], t["function"]["parameters"]) for t in sent.get("tools") or []],
        )
        return body | ({"response_format": {"type": "json_object"}} if shape == "json" else {})

    def error(self, refuse):
        return {"error": refuse.message}

    def reply(self, asked, say):
        message = {"role": "assistant", "content": say.content or ""}
        message |= {"thinking": say.thinking} if say.thinking else {}
        if say.calls:
            message["tool_calls"] = [{"function": {"name": n, "arguments": given}} for n, given in say.calls]
        return {
            "model": asked.sent["model"],
            "message": message,
            "done": True,
            "done_reason": "length" if say.finish_reason == "length" else "stop",
            "prompt_eval_count": say.prompt_tokens,
            "eval_count": say.completion_tokens,
        }


PROVIDERS = (OpenAI, Azure, Anthropic, ThinkingClaude, Bedrock, Gemini, DashScope, DeepSeek, Mistral, Ollama)
