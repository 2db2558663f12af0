"""A stand-in for the Lichess dump site, on loopback, that misbehaves to order."""

from __future__ import annotations

import hashlib
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LIST = "/standard/list.txt"
SUMS = "/standard/sha256sums.txt"


def games(label: str, count: int = 60) -> bytes:
    return "".join(
        f'[Event "Rated Blitz game"]\n[White "{label}"]\n[Round "{number}"]\n[Result "1-0"]\n\n'
        "1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0\n\n"
        for number in range(count)
    ).encode()


def pzstd(text: bytes) -> bytes:
    """The text as pzstd frames it: pairs of a skippable frame and a frame of one raw block."""
    parts = []
    for start in range(0, len(text), 100_000):
        block = text[start : start + 100_000]
        frame = b"\x28\xb5\x2f\xfd\x00\x38" + (len(block) << 3 | 1).to_bytes(3, "little") + block
        parts += [b"\x50\x2a\x4d\x18\x04\0\0\0", len(frame).to_bytes(4, "little"), frame]
    return b"".join(parts)


@dataclass
class Dump:
    path: str
    text: bytes

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def archive(self) -> str:
        return self.name.replace(".pgn.zst", ".p16a")

    @cached_property
    def data(self) -> bytes:
        return pzstd(self.text)


@dataclass
class Request:
    path: str
    range: str | None
    time: float


class Handler(BaseHTTPRequestHandler):
    server: Site

    def do_GET(self) -> None:
        self.server.requests.append(Request(self.path, self.headers["Range"], time.monotonic()))
        faults = self.server.faults[self.path]
        with suppress(OSError):
            (faults.pop(0) if faults else Handler.serve)(self)

    def do_HEAD(self) -> None:
        self.begin()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def head(self, code: int, headers: dict[str, object]) -> None:
        self.send_response(code)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def begin(self) -> bytes:
        """Sends the headers that a correct server would, and returns the body."""
        data = self.server.files.get(self.path)
        if data is None:
            self.head(404, {})
            return b""
        tag = f'"{hashlib.sha256(data).hexdigest()[:16]}"'
        if not self.headers["Range"] or self.headers["If-Range"] not in (None, tag):
            self.head(200, {"ETag": tag, "Content-Length": len(data)})
            return data
        start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        if start >= len(data):
            self.head(416, {"Content-Range": f"bytes */{len(data)}"})
            return b""
        span = f"bytes {start}-{len(data) - 1}/{len(data)}"
        self.head(206, {"ETag": tag, "Content-Length": len(data) - start, "Content-Range": span})
        return data[start:]

    def serve(self) -> None:
        self.wfile.write(self.begin())


Fault = Callable[[Handler], object]


def reply(code: int, headers: dict[str, object] | None = None, body: bytes = b"") -> Fault:
    def fault(handler: Handler) -> None:
        handler.head(code, {"Content-Length": len(body), **(headers or {})})
        handler.wfile.write(body)

    return fault


def cut(after: int) -> Fault:
    return lambda handler: handler.wfile.write(handler.begin()[:after])


def stall(after: int) -> Fault:
    def fault(handler: Handler) -> None:
        cut(after)(handler)
        handler.server.released.wait()

    return fault


def silence(handler: Handler) -> None:
    handler.server.released.wait()


def trickle(handler: Handler) -> None:
    for byte in handler.begin():
        handler.wfile.write(bytes([byte]))
        if handler.server.released.wait(0.02):
            return


class Site(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        # What the addresses in the list start with.
        self.listed_url = self.url
        self.files: dict[str, bytes] = {}
        # What to do instead of serving a path, for each of the next requests.
        self.faults: dict[str, list[Fault]] = defaultdict(list)
        self.requests: list[Request] = []
        self.dumps: dict[str, Dump] = {}
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def server_close(self) -> None:
        self.released.set()
        self.shutdown()
        super().server_close()

    def publish(self, month: str, text: bytes | None = None, variant: str = "standard") -> Dump:
        kind = variant if variant == "broadcast" else f"{variant}_rated"
        dump = Dump(f"/{variant}/lichess_db_{kind}_{month}.pgn.zst", text or games(month))
        self.dumps[dump.path] = dump
        self.files[dump.path] = dump.data
        dumps = [each for each in self.dumps.values() if each.path.startswith(f"/{variant}/")]
        addresses = sorted((self.listed_url + each.path for each in dumps), reverse=True)
        self.files[f"/{variant}/list.txt"] = "\n".join(addresses).encode()
        sums = (f"{hashlib.sha256(each.data).hexdigest()}  {each.name}\n" for each in dumps)
        self.files[f"/{variant}/sha256sums.txt"] = "".join(sums).encode()
        return dump

    def ranges(self, dump: Dump) -> list[str | None]:
        """The Range header of each request for a dump."""
        return [request.range for request in self.requests if request.path == dump.path]
