"""A scripted model on loopback. It speaks OpenAI's API and takes any request, unless given one of `providers`."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Asked:
    body: dict
    """In OpenAI's form, whatever the provider."""
    headers: dict
    sent: dict
    """The body as it came."""

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def contract(self):
        return re.match(r"<(contract-\w+)>\n(.*)\n</\1>", self.prompt, re.DOTALL)[2]

    @property
    def state(self):
        tag = re.match(r"<contract-(\w+)>", self.prompt)[1]
        return self.prompt[self.prompt.index(f"<state-{tag}>") :]

    @property
    def fields(self):
        return re.findall(r"^- (.+?): \{", self.state.partition("\nSchema:\n")[2], re.MULTILINE)

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def tool_results(self):
        return [message["content"] for message in self.messages if message["role"] == "tool"]

    @property
    def format(self):
        """json_schema, tool, json_object or text."""
        return self.body.get("response_format", {}).get("type", "tool" if len(self.tools) == 1 else "text")

    @property
    def schema(self):
        """What the reply is held to, if anything."""
        if self.format == "tool":
            return self.body["tools"][0]["function"]["parameters"]
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def limit(self):
        return self.body.get("max_tokens") or self.body.get("max_completion_tokens")


@dataclass
class Say:
    content: str | None
    finish_reason: str = "stop"
    prompt_tokens: int | None = None
    calls: tuple = ()
    """Pairs of a tool's name and its arguments: a dict, or text to send as it is."""
    thinking: str = ""
    thinking_tokens: int = 0
    cached_tokens: int = 0
    refusal: str | None = None

    @property
    def completion_tokens(self):
        return len(self.content or "".join(str(given) for _, given in self.calls)) // 4 + self.thinking_tokens


def use(tool, **arguments):
    return Say(None, "tool_calls", calls=((tool, arguments),))


@dataclass
class Refuse:
    status: int
    message: str = "refused"
    headers: dict = field(default_factory=dict)
    code: str | None = None
    more: dict = field(default_factory=dict)
    """Further members of the error."""


@dataclass
class Vectors:
    rows: list
    """Pairs of an index and a vector."""


def said(value, *quotes):
    return {"quotes": list(quotes), "value": value}


class Compatible:
    """A server with OpenAI's API and no limits. A provider overrides what it does otherwise."""

    model = "openai/scripted"
    path = "/v1"

    def read(self, sent):
        return sent

    def objection(self, asked):
        """The Refuse that the provider gives before its model sees the request, if any."""

    def error(self, refuse):
        error = {"message": refuse.message, "type": refuse.code or "error", "code": refuse.code}
        return {"error": error | refuse.more}

    def reply(self, asked, say):
        message = {"role": "assistant", "content": say.content}
        message |= {"reasoning_content": say.thinking} if say.thinking else {}
        message |= {"refusal": say.refusal} if say.refusal else {}
        for number, (name, arguments) in enumerate(say.calls):
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            call = {"id": f"call{len(asked.messages):03}{number:02}", "type": "function"}
            message.setdefault("tool_calls", []).append(
                call | {"function": {"name": name, "arguments": text}}
            )
        return {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": asked.body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": say.finish_reason}],
            "usage": {
                "prompt_tokens": say.prompt_tokens,
                "completion_tokens": say.completion_tokens,
                "total_tokens": say.prompt_tokens + say.completion_tokens,
                "prompt_tokens_details": {"cached_tokens": say.cached_tokens},
                "completion_tokens_details": {"reasoning_tokens": say.thinking_tokens},
            },
        }


class ScriptedModel:
    """`script` is given each request, and returns a dict (sent as JSON), a string, a Say, Vectors or a Refuse."""

    def __init__(self, script, port=0, provider=None):
        self.script = script
        self.provider = provider or Compatible()
        self.requests = []
        self.released = threading.Event()
        """What a script that hangs should wait on."""
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                headers = {name.lower(): value for name, value in self.headers.items()}
                # litellm asks Ollama what a model can do.
                described = self.path.endswith("/api/show")
                status, headers, payload = (200, {}, {}) if described else model._respond(sent, headers)
                data = json.dumps(payload).encode()
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in (headers | {"Content-Type": "application/json"}).items():
                        self.send_header(name, value)
                    self.send_header("Content-Length", str(len(data)))
                    self.end_headers()
                    self.wfile.write(data)

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", port), Handler)
        self.port = self._server.server_port

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}{self.provider.path}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()

    def take(self):
        """The requests since the last look."""
        taken, self.requests = self.requests, []
        return taken

    def _respond(self, sent, headers):
        asked = Asked(self.provider.read(sent), headers, sent)
        self.requests.append(asked)
        answer = self.provider.objection(asked) or self.script(asked)
        if isinstance(answer, Refuse):
            return answer.status, answer.headers, self.provider.error(answer)
        if isinstance(answer, Vectors):
            data = [{"object": "embedding", "index": index, "embedding": row} for index, row in answer.rows]
            usage = {"prompt_tokens": 1, "total_tokens": 1}
            return 200, {}, {"object": "list", "model": sent["model"], "data": data, "usage": usage}
        say = _as_said(asked, answer)
        counted = say.prompt_tokens or len(json.dumps(asked.messages)) // 4
        return 200, {}, self.provider.reply(asked, replace(say, prompt_tokens=counted))


def _as_said(asked, answer):
    """A dict goes into the tool that was given for it, as a model would put it."""
    if isinstance(answer, dict) and asked.format == "tool":
        wrapped = [*asked.schema["properties"]] == asked.tools
        return Say(
            None, "tool_calls", calls=((asked.tools[0], {asked.tools[0]: answer} if wrapped else answer),)
        )
    if isinstance(answer, Say):
        return answer
    return Say(answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False))
