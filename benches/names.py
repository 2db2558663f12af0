"""Times the completion of players' names in `p16 serve`, and gives the server's peak memory.

Each name of a sample is typed letter by letter, from its start and from its middle, and once with a
slip that nobody's name has. It needs Linux.
"""

import argparse
import http.client
import json
import re
import statistics
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from index import slow_end
from pairs import run, timed
from serve import serving

SAMPLE = 100


def typed_texts(p16: str, archive: Path) -> list[tuple[str, bool]]:
    """What is typed, and whether some name fits it."""
    lines = run(p16, "find", "-q", archive, "--sample", str(SAMPLE), "--json").splitlines()
    texts = []
    for name in (json.loads(line)["tags"]["White"] for line in lines):
        for part in name, name[len(name) // 2 :]:
            texts += [(part[:end], True) for end in range(2, len(part) + 1)]
        texts.append((name + "qzxj", False))
    return [(text, fits) for text, fits in texts if re.search("[a-zA-Z0-9]", text)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("p16")
    parser.add_argument("archive", type=Path)
    arguments = parser.parse_args()
    texts = typed_texts(arguments.p16, arguments.archive)
    with serving(arguments.p16, arguments.archive) as (address, pid):
        connection = http.client.HTTPConnection(address.removeprefix("http://"))

        def ask(path: str, **params: object) -> object:
            connection.request("GET", f"/api/{path}?{urlencode(params)}")
            return json.loads(connection.getresponse().read())

        first, _ = timed(partial(ask, "names"))
        times = []
        for text, fits in texts:
            seconds, offers = timed(partial(ask, "names", text=text))
            if bool(offers) != fits:
                raise SystemExit(f"{text}: the server offers {offers}")
            times.append(1000 * seconds)
        sorting, _ = timed(partial(ask, "games", sort="elo", page=100_000))
        status = Path(f"/proc/{pid}/status").read_text()
    peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6
    print(f"The first request takes {first:.1f} s, and page 100,000 by rating {sorting:.1f} s.")
    median, slow = statistics.median(times), slow_end(times)
    print(f"{len(times)} completions: median {median:.1f} ms, 95% {slow:.1f} ms; {peak:.0f} MB.")


if __name__ == "__main__":
    main()
