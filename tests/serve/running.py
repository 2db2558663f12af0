"""Runs the command, and servers on loopback. $P16 names the binary."""

import http.client
import json
import os
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

ROOT = Path(__file__).resolve().parents[2]
P16 = Path(os.environ.get("P16") or ROOT / "target/debug/p16").resolve()


def p16(*arguments, text=None):
    command = [P16, "-q", *map(str, arguments)]
    return subprocess.run(command, input=text, check=True, stdout=subprocess.PIPE).stdout


def pack(text, archive, *flags):
    p16("pack", "-", "-fo", archive, *flags, text=text.encode())
    return archive


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Server:
    def __init__(self, *arguments):
        self.stderr = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the server
        command = [P16, "serve", "--listen", "127.0.0.1:0", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self.stderr)
        self.url = self.process.stdout.readline().decode().strip()
        assert self.url.startswith("http://127.0.0.1:"), self.log()
        self.port = int(self.url.rpartition(":")[2])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        is_alive = self.process.poll() is None
        self.process.kill()
        self.process.communicate()
        with self.stderr:
            assert is_alive and "panicked" not in self.log(), self.log()

    def log(self):
        return os.pread(self.stderr.fileno(), 1 << 20, 0).decode()

    def send(self, target, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, target, headers=headers)
        return connection

    def fetch(self, target, method="GET", **headers):
        """The response, with its body as `text`."""
        with closing(self.send(target, method, **headers)) as connection:
            response = connection.getresponse()
            response.text = response.read().decode()
        return response

    def json(self, path, **params):
        response = self.fetch(f"{path}?{urlencode(params)}")
        assert response.status == 200, response.text
        return json.loads(response.text)
