"""A proxy on loopback that holds each request back, and records when each was in flight."""

import asyncio
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass


@dataclass
class Exchange:
    started: float
    ended: float
    body_bytes: int


class DelayProxy:
    """Passes GET requests to a server on loopback, which must give each body's length."""

    def __init__(self, port: int, delay: float) -> None:
        self.port, self.delay = port, delay
        self.log: list[Exchange] = []
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(
            asyncio.start_server(self._serve, "127.0.0.1", backlog=512)
        )
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _serve(self, client: asyncio.StreamReader, reply: asyncio.StreamWriter) -> None:
        server, ask = await asyncio.open_connection("127.0.0.1", self.port, limit=1 << 20)
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while request := await client.readuntil(b"\r\n\r\n"):
                exchange = Exchange(time.perf_counter(), 0, 0)
                self.log.append(exchange)
                await asyncio.sleep(self.delay)
                ask.write(request)
                head = await server.readuntil(b"\r\n\r\n")
                exchange.ended = time.perf_counter()
                reply.write(head)
                length = re.search(rb"content-length: (\d+)", head.lower())
                left = int(length[1]) if length else 0
                while left and (data := await server.read(min(left, 1 << 20))):
                    left -= len(data)
                    exchange.body_bytes += len(data)
                    reply.write(data)
                    await reply.drain()
        ask.close()
        reply.close()

    def take_totals(self) -> tuple[int, int, int]:
        """The round trips in sequence, the requests and the bytes since the last call.

        A request counts as following another if it started after that one's reply did, whether or
        not it had to wait for it.
        """
        log, self.log = self.log, []
        round_trips, last_end = 0, 0.0
        for exchange in sorted(log, key=lambda exchange: exchange.ended):
            if exchange.started >= last_end:
                round_trips, last_end = round_trips + 1, exchange.ended
        return round_trips, len(log), sum(exchange.body_bytes for exchange in log)
