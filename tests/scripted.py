"""A scripted model behind the OpenAI API, on loopback."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Asked:
    body: dict
    headers: dict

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
        return self.body.get("response_format", {}).get("type", "text")


@dataclass
class Say:
    content: str | None
    finish_reason: str = "stop"
    prompt_tokens: int | None = None
    calls: tuple = ()
    """Pairs of a tool's name and its arguments: a dict, or text to send as it is."""


def use(tool, **arguments):
    return Say(None, "tool_calls", calls=((tool, arguments),))


@dataclass
class Refuse:
    status: int
    message: str = "refused"
    headers: dict = field(default_factory=dict)


def said(value, *quotes):
    return {"quotes": list(quotes), "value": value}


class ScriptedModel:
    """`script` is given each request, and returns a dict (sent as JSON), a string, a Say or a Refuse."""

    def __init__(self, script, port=0):
        self.script = script
        self.requests = []
        self.released = threading.Event()
        """What a script that hangs should wait on."""
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                asked = Asked(body, {name.lower(): value for name, value in self.headers.items()})
                model.requests.append(asked)
                status, headers, payload = _response(asked, model.script(asked))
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
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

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


def _response(asked, answer):
    if isinstance(answer, Refuse):
        return answer.status, answer.headers, {"error": {"message": answer.message, "type": "error"}}
    if not isinstance(answer, Say):
        answer = Say(answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False))
    prompt_tokens = answer.prompt_tokens or len(json.dumps(asked.body["messages"])) // 4
    completion_tokens = len(answer.content or "") // 4
    message = {"role": "assistant", "content": answer.content}
    for number, (name, arguments) in enumerate(answer.calls):
        function = {
            "name": name,
            "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
        }
        call = {"id": f"call_{len(asked.messages)}_{number}", "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(call)
    payload = {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": asked.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": answer.finish_reason}],
        "usage": {
            "prompt_tokens": prompt_tokens,
            "completion_tokens": completion_tokens,
            "total_tokens": prompt_tokens + completion_tokens,
        },
    }
    return 200, {}, payload
