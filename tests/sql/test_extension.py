"""The extension in the DuckDB shell: its tables, its parameters, and the worked queries."""

import contextlib
import functools
import http.server
import os
import pty
import re
import shutil
import signal
import subprocess
import threading

import pytest
from hosts import ROOT, command, error, rows, shell, shell_command


@pytest.mark.parametrize(("table", "name"), [("games", "export"), ("positions", "positions")])
def test_a_table_has_the_columns_the_rows_and_the_order_of_its_export(
    sample, tmp_path, table, name
):
    command(name, sample, "--limit", 2500, "-o", tmp_path / "x.parquet")
    ours, theirs = (
        rows(
            f"create table t as from {source}",
            "select column_name, column_type from (describe t)",
            "select count(*), sum(hash(rowid, t))::varchar from t",
        )
        for source in (f"p16_{table}('{sample}', \"limit\" := 2500)", f"'{tmp_path}/x.parquet'")
    )
    assert ours == theirs


def test_files_folders_lists_and_patterns_are_tables(odd):
    sources = ["'a.p16a'", "a.p16a", "'./'", "'*.p16a'", "p16_games(['a.p16a', '.', 'b.p16a'])"]
    found = rows(*(f"select count(*) as n from {source}" for source in sources), cwd=odd)
    assert [row["n"] for row in found] == [600, 600, 1200, 1200, 1200]
    assert rows("select a.game from 'a.p16a' limit 1", cwd=odd) == [{"game": 1}]


class Ranges(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if not os.path.isfile(path := self.translate_path(self.path)):
            return self.send_error(404)
        size = os.path.getsize(path)
        first, last = self.headers["Range"].removeprefix("bytes=").split("-")
        start = int(first) if first else max(0, size - int(last))
        end = min(size, int(last) + 1) if first and last else size
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {start}-{end - 1}/{size}")
        self.send_header("Content-Length", str(end - start))
        self.send_header("ETag", '"1"')
        self.end_headers()
        with open(path, "rb") as file:
            self.wfile.write(os.pread(file.fileno(), end - start, start))


def test_an_address_is_a_table(odd):
    handler = functools.partial(Ranges, directory=odd)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            sources = [f"http://127.0.0.1:{server.server_port}/a.p16a", odd / "a.p16a"]
            remote, local = (
                rows(f"select game, san from '{it}' where white = 'Bob'") for it in sources
            )
        finally:
            server.shutdown()
    assert remote == local != []


@pytest.mark.parametrize(
    ("parameters", "flags"),
    [
        ("white := 'ann', elo := '1200..'", "--white ann --elo 1200.."),
        ("player := ['bob', 'zed'], plies := [3, null]", "--player bob|zed --plies 3.."),
        ("result := ['1-0', '0-1'], problems := true", "--result 1-0,0-1 --problems"),
        ("date := date '2024-02-01', no_bots := false", "--date 2024-02-01"),
        ("moves := '1. e4 e5 2. Nf3', unique_moves := true", "--moves e4|e5|Nf3 --unique-moves"),
        ('sample := 50, seed := 3, "limit" := 20', "--sample 50 --seed 3 --limit 20"),
    ],
)
def test_parameters_are_the_filters_of_find(odd, parameters, flags):
    arguments = [word.replace("|", "\n") for word in flags.split()]
    table = command("export", odd, "--format", "csv", "--columns", "game", *arguments)
    found = rows(f"select game from p16_games('{odd}', {parameters})")
    assert [row["game"] for row in found] == list(map(int, table.split()[1:])) != []


def test_parameters_are_the_flags_of_positions(sample):
    for parameters, flags in [
        ("played := 'N*#', matching := true", ["--played", "N*#", "--matching"]),
        ('ply := 6, "distinct" := true', ["--ply", "6", "--distinct"]),
        ("eval := [-9, 9], min_clock := 29.5", ["--eval", "-9..9", "--min-clock", "29.5"]),
    ]:
        found = rows(f"select fen from p16_positions('{sample}', {parameters})")
        expected = command("positions", sample, *flags).decode().splitlines()
        assert [row["fen"] for row in found] == expected != []


def test_the_original_text_comes_where_it_is_named(sample):
    found = rows(f"from p16_games('{sample}', columns := 'game,pgn') where game = 7")
    assert found == [{"game": 7, "pgn": command("get", sample, 7).decode()}]


def test_positions_join_their_games_across_archives(odd):
    join = f"p16_positions('{odd}') join p16_games('{odd}') using (archive, game)"
    joined, plies = rows(
        f"select count(*) as n from {join}", f"select sum(plies)::int as n from '{odd}/'"
    )
    assert joined == plies


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("'missing.p16a'", "missing.p16a: "),
        ("'missing-*.p16a'", "no file matches"),
        ("p16_games(null)", "the path must name an archive"),
        (f"p16_games('{ROOT}/README.md')", "README.md: "),
        ("p16_games(A, elo := 'high')", "elo := 'high': \"high\" is not a number"),
        ("p16_games(A, fen := chr(27))", r"fen := '\u{1b}'"),
        ("p16_games(A, sample := -1)", "sample: expected a whole number"),
        ("p16_games(A, columns := 'colour')", 'there is no column "colour"'),
        ("p16_games(A, colour := 'white')", "white_elo :="),
        ("p16_positions(A, matching := true)", "matching rows need a filter"),
    ],
)
def test_a_mistake_is_an_error_that_names_its_cause(sample, source, message):
    assert message in error("from " + source.replace("(A", f"('{sample}'"))


def test_no_file_is_read_where_duckdb_may_read_none(sample):
    for source in f"'{sample}'", f"p16_games('{sample}')":
        assert "Error" in error("set enable_external_access = false", f"from {source}")


def test_a_prepared_statement_sees_games_that_were_appended(odd, tmp_path):
    archive = shutil.copy(odd / "a.p16a", tmp_path / "x.p16a")
    prepare = f"prepare q as select count(*) as n from '{archive}'"
    replace = f".shell cp {odd}/part-1.bin {tmp_path}/new && mv {tmp_path}/new {archive}"
    assert rows(prepare, "execute q", replace, "execute q") == [{"n": 600}, {"n": 60}]


def test_a_stale_index_gives_a_warning_and_the_right_rows(odd, tmp_path):
    archive = shutil.copy(odd / "b.p16a", tmp_path / "x.p16a")
    command("index", archive)
    shutil.copy(odd / "a.p16a", archive)
    query = "select count(*) as n from '{}' where white = 'Bob'"
    stale, plain = (shell(query.format(path)) for path in (archive, odd / "a.p16a"))
    assert "x.p16i" in stale.stdout + stale.stderr
    assert plain.stdout in stale.stdout


def test_a_search_that_finds_nothing_shows_progress_and_stops_at_ctrl_c(tmp_path):
    # This is a minute of work, in which no row is found.
    command("pack", ROOT / "data/sample.pgn.zst", "--level", "best", "-o", tmp_path / "x.bin")
    for number in range(300):
        shutil.copy(tmp_path / "x.bin", tmp_path / f"{number}.p16a")
    query = f"select count(*) from p16_games('{tmp_path}', pieces := 'KKK5/8/8/8/8/8/8/8')"
    ours, theirs = pty.openpty()
    arguments = shell_command("set progress_bar_time = 0", "set enable_progress_bar = true", query)
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    # The command is a script that starts the shell, so their whole group gets the signal.
    with subprocess.Popen(arguments, start_new_session=True, **streams) as duckdb:
        os.close(theirs)
        shown = b""
        while not re.search(rb"[1-9]\d*%", shown):
            shown += os.read(ours, 4096)
        os.killpg(duckdb.pid, signal.SIGINT)
        with contextlib.suppress(OSError):
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert duckdb.returncode == 1
    assert max(map(int, re.findall(rb"(\d+)%", shown))) < 50


def queries_of(page):
    return re.findall(r"^```sql\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


def test_each_query_of_the_docs_gives_rows(sample, tmp_path):
    (tmp_path / "archives").mkdir()
    shutil.copy(sample, tmp_path)
    text = command("unpack", sample, "-o", "-")
    # The next month has the same games but for the first half, so that openings gain and lose.
    later = re.sub(rb'(Date "\d+)\.\d\d', rb"\1.12", text[text.index(b"[Event ", len(text) // 2) :])
    (tmp_path / "both.pgn").write_bytes(text + later)
    command("pack", tmp_path / "both.pgn", "-o", tmp_path / "archives/both.p16a")
    player = rows(f"select white from '{sample}' limit 1")[0]["white"]
    queries = [
        it for it in queries_of("sql.md") + queries_of("sql-examples.md") if "load " not in it
    ]
    assert len(queries) >= 7
    for query in queries:
        assert rows(query.replace("DrNykterstein", player), cwd=tmp_path), query


def test_the_query_for_an_isolated_pawn_finds_only_such_games(tmp_path):
    opening = "1. d4 d5 2. c4 dxc4 3. e3 e6 4. Bxc4 c5 5. Nf3 cxd4"
    waiting = " ".join(["Nf6 Nc3 Ng8 Nb1"] * 3)
    games = [f"{opening} 6. {capture} {waiting} *\n\n" for capture in ("Nxd4", "exd4")]
    (tmp_path / "month.pgn").write_text("".join(games))
    command("pack", "--strict", tmp_path / "month.pgn")
    [query] = [it for it in queries_of("sql-examples.md") if "white_pawns" in it]
    assert [row["game"] for row in rows(query, cwd=tmp_path)] == [2]
