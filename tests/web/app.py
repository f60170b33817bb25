"""The review app on a free port, in a thread, and a plain client for it."""

import json
import shutil
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

from clausebook.settings import load_settings
from clausebook.web.server import serving
from tests.export.archives import own_settings, samples
from tests.office import wait_until


class App:
    def __init__(self, address):
        self.address = address
        self._parts = urlsplit(address)

    def send(self, path, body=None, headers=None):
        """A path that starts with "/" goes without the secret."""
        connection = HTTPConnection(self._parts.netloc, timeout=120)
        whole = path if path.startswith("/") else self._parts.path + path
        connection.request("GET" if body is None else "POST", whole, body and json.dumps(body), headers or {})
        with connection.getresponse() as response:
            data = response.read()
        connection.close()
        is_json = response.headers["Content-Type"] == "application/json"
        return SimpleNamespace(
            status=response.status, headers=response.headers, body=json.loads(data) if is_json else data
        )

    def api(self, path, body=None, **query):
        answer = self.send(f"api/{path}?{urlencode(query)}", body)
        assert answer.status == 200, answer.body
        return answer.body

    def rows(self, **view):
        return self.api("table", view=json.dumps(view))["rows"]

    def names(self, **view):
        return [row["cells"]["@name"]["text"] for row in self.rows(**view)]

    def row(self, name):
        rows = (each for row in self.rows() for each in (row, *row.get("amendments", ())))
        return next(each for each in rows if each["cells"]["@name"]["text"] == name)

    def file(self, name):
        return self.api(f"files/{self.row(name)['id']}")

    def text(self, name, key):
        return self.row(name)["cells"][key].get("text")

    def edit(self, name, key, action, **more):
        file = self.file(name)
        edit = {"key": key, "action": action, "seen": file["cells"][key]["seen"]} | more
        return self.send(f"api/files/{file['id']}/cells", edit)

    def after_the_run(self):
        wait_until(lambda: not self.api("state")["progress"])
        return self.api("state")["ended"][-1]


@contextmanager
def serve(**settings):
    with own_settings():
        chosen = load_settings(**{"local_models": "words", "workers": 1} | settings)
    with serving(chosen, 0) as served:
        thread = threading.Thread(target=served.run)
        thread.start()
        try:
            yield App(served.address)
        finally:
            served.stop()
            thread.join()


def serve_samples(folder):
    """On a copy of their workspace, which a test may change."""
    return serve(workspace=shutil.copytree(samples().workspace.folder, folder / "workspace"))
