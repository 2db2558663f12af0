"""What the server refuses, and what it tells browsers."""

import socket
import subprocess
from contextlib import ExitStack

import pytest
from running import P16, ROOT, Server, wait_until


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("/lichess?play=e2e4,e7e6,e4e6", 'play: move 3, "e4e6", is illegal'),
        ("/lichess?play=e2e4,,d7d5", 'play: move 2, "", is not a move'),
        ("/lichess?play=" + "g1f3,g8f6,f3g1,f6g8," * 301, "play: at most 1200"),
        ("/lichess?fen=8/8/8", "fen: the placement needs 8 ranks"),
        ("/lichess?fen=8/8/8/8/8/8/8/KK6+w", "fen: it is no legal position"),
        ("/lichess?variant=shogi", 'variant: "shogi" is not a variant'),
        ("/lichess?speeds=blitz,slow", 'speeds: "slow" is not a speed'),
        ("/lichess?ratings=-5", 'ratings: "-5" is not a rating'),
        ("/lichess?since=2024-13", 'since: "2024-13" is not a month'),
        ("/lichess?since=2024-05&until=2023-01", "since: the range runs backward"),
        ("/lichess?moves=1&moves=2", "moves: is given twice"),
        ("/lichess?history=maybe", 'history: "maybe" is not true or false'),
        ("/masters?topGames=many", 'topGames: "many" is not a number'),
        ("/player?color=white", "player: is missing"),
        ("/player?player=a", "color: is missing"),
        ("/player?player=a&color=red", 'color: "red" is not white or black'),
        ("/player?player=a&color=white&modes=x", 'modes: "x" is not rated or casual'),
        ("/api/games?elo=high", 'elo: "high" is not a number'),
        ("/api/games.pgn?nothing=1", 'there is no filter "nothing"'),
        ("/lichess?" + "a=1&" * 65, "at most 64 parameters"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_parameter_gets_400_and_the_cause(server, target, cause):
    response = server.fetch(target)
    assert (response.status, response.headers["Content-Type"]) == (400, "text/plain; charset=utf-8")
    assert cause in response.text


def test_a_scout_query_is_paged_after_the_other_filters(server):
    scout = '{"pass": "", "limit": 30}'
    assert server.json("/api/count", scout=scout, result="1-0")["games"] == 30


def test_it_is_read_only(server):
    for method in "POST", "PUT", "DELETE":
        assert server.fetch("/lichess", method).status == 405
    head = server.fetch("/lichess", "HEAD")
    assert (head.status, head.text) == (200, "")


def test_it_serves_the_files_of_the_page_and_no_others(server):
    for path in (ROOT / "src/serve/page").iterdir():
        response = server.fetch(f"/page/{path.name}")
        if path.suffix in (".ts", ".json"):
            assert response.status == 404
        else:
            assert response.text == path.read_text()
    assert server.fetch("/page/../../../Cargo.toml").status == 404
    assert "default-src 'self'" in server.fetch("/").headers["Content-Security-Policy"]


def test_a_foreign_host_is_refused(server):
    for host in "localhost", "LOCALHOST:8080", "127.0.0.1:1", "[::1]:1616":
        assert server.fetch("/", Host=host).status == 200
    for host in "example.org", "localhost.example.org", "127.0.0.1.example.org", "a@localhost", "":
        assert server.fetch("/", Host=host).status == 403
    assert server.fetch("http://example.org/lichess", Host="localhost").status == 403


def test_only_the_named_origins_may_read(server, folders):
    def allowed(server, origin, method="GET"):
        return server.fetch("/lichess", method, Origin=origin).headers[
            "Access-Control-Allow-Origin"
        ]

    assert allowed(server, "https://example.org") is None
    with Server(folders["fast"], "--allow-origin", "https://Example.org/") as friendly:
        for method in "GET", "OPTIONS":
            assert allowed(friendly, "https://example.org", method) == "https://example.org"
            for other in "http://example.org", "https://example.org.test", "null":
                assert allowed(friendly, other, method) is None


def test_only_a_named_origin_may_send_credentials(folders):
    named = "https://example.org"
    with Server(folders["fast"], "--allow-origin", "*", "--allow-origin", named) as server:
        for origin, credentials in (named, "true"), ("https://example.com", None):
            headers = server.fetch("/lichess", Origin=origin).headers
            assert headers["Access-Control-Allow-Origin"] == origin
            assert headers["Access-Control-Allow-Credentials"] == credentials


def test_a_request_has_a_limit_of_size(server):
    assert server.fetch("/lichess?fen=" + "8" * 20_000).status == 414
    assert server.fetch("/lichess", Padding="x" * 33_000).status == 431


def test_connections_have_a_limit_of_number(folders):
    with Server(folders["fast"]) as server:
        with ExitStack() as idle:
            for _ in range(512):
                idle.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            response = server.fetch("/lichess")
            assert (response.status, response.headers["Retry-After"]) == (503, "5")
        wait_until(lambda: server.fetch("/lichess").status == 200)


def test_a_start_that_cannot_work_says_why(server, folders, tmp_path):
    (tmp_path / "x.p16a").write_text("1. e4 *")
    anywhere = ["--listen", "127.0.0.1:0"]
    for arguments, status, cause in [
        ([tmp_path / "none.p16a", *anywhere], 1, "none.p16a: No such file"),
        ([tmp_path, *anywhere], 1, "x.p16a: not a p16 archive"),
        (["-", *anywhere], 1, "stdin: is not a regular file"),
        ([folders["fast"], "--listen", f"127.0.0.1:{server.port}"], 1, "already in use"),
        ([folders["fast"], "--listen", "1616"], 2, "expected HOST:PORT"),
        ([folders["fast"], *anywhere, "--allow-origin", "example.org"], 2, "is not an origin"),
    ]:
        done = subprocess.run(
            [P16, "serve", *arguments], capture_output=True, text=True, timeout=60
        )
        assert (done.returncode, done.stdout) == (status, "")
        assert cause in done.stderr
