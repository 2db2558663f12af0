"""Conditions narrow a scan in every host, and never change its rows."""

import datetime
import operator
import random
from dataclasses import dataclass

import duckdb
import polars as pl
import pytest
from hosts import NAMES, error, game_id, rows

import p16

OPERATORS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
COLUMNS = {
    "games": "white black white_elo black_elo id date timestamp result speed plies game archive",
    "positions": "player elo opponent_elo id result speed ply game archive",
}
KEYS = {"games": "archive, game", "positions": "archive, game, ply"}


@dataclass
class Condition:
    sql: str
    polars: pl.Expr


def constant(rng, column, folder):
    day = datetime.date(2024, rng.randint(1, 5), rng.randint(1, 3))
    if column in ("white", "black", "player"):
        return rng.choice([*NAMES, "B", "nobody"])
    if "elo" in column:
        return rng.choice([rng.randrange(950, 2100), 1000 + 100 * rng.randrange(10), 0, -5, 99999])
    time = rng.choice([datetime.time(0), datetime.time(12, 30), datetime.time(23, 59, 59)])
    choices = {
        "id": [game_id(rng.randrange(600)), game_id(rng.randrange(180)), "short", "twelve-chars"],
        "date": [day, day, datetime.date(1999, 12, 31), datetime.date(1, 1, 1), datetime.date.max],
        "timestamp": [datetime.datetime.combine(day, time, datetime.timezone.utc)],
        "result": ["1-0", "0-1", "1/2-1/2", "*", "draw"],
        "speed": ["bullet", "blitz", "Blitz", "rapid", "classical", "correspondence"],
        "archive": [str(folder / "a.p16a"), str(folder / "b.p16a")],
        "game": [rng.randint(-1, 610)],
    }
    return rng.choice(choices.get(column, range(-1, 14)))


def literal(value):
    return str(value) if isinstance(value, int) else "'" + str(value).replace("'", "''") + "'"


def condition(rng, columns, folder, depth=0):
    kind = rng.choice(["compare"] * 4 + ["in", "between", "null"] + ["and", "or", "not"] * 2)
    if kind in ("and", "or", "not") and depth < 3:
        # Conditions on like columns are the ones that can be joined.
        columns = rng.choice([columns, columns[:2], [rng.choice(columns)]])
        a, b = (condition(rng, columns, folder, depth + 1) for _ in range(2))
        if kind == "not":
            return Condition(f"not ({a.sql})", ~a.polars)
        join = operator.and_ if kind == "and" else operator.or_
        return Condition(f"({a.sql}) {kind} ({b.sql})", join(a.polars, b.polars))
    name = rng.choice(columns)
    values = [constant(rng, name, folder) for _ in range(3)]
    sql, column = [literal(value) for value in values], pl.col(name)
    if kind == "in":
        return Condition(f"{name} in ({', '.join(sql)})", column.is_in(values))
    if kind == "between":
        ends = map(pl.lit, values[:2])
        return Condition(f"{name} between {sql[0]} and {sql[1]}", column.is_between(*ends))
    if kind == "null":
        return Condition(f"{name} is null", column.is_null())
    sign, test = rng.choice([("=", operator.eq)] * 3 + list(OPERATORS.items()))
    if rng.random() < 0.2:
        return Condition(f"{sql[0]} {sign} {name}", test(pl.lit(values[0]), column))
    return Condition(f"{name} {sign} {sql[0]}", test(column, pl.lit(values[0])))


def conditions(table, folder, count):
    rng = random.Random(f"{table} {count}")
    return [condition(rng, COLUMNS[table].split(), folder) for _ in range(count)]


def digest(table, source, where):
    """The number of rows, and a hash of which they are."""
    found = f"count(*) as n, sum(hash({KEYS[table]}))::varchar as hash"
    return f"select {found} from {source} where {where}"


def python_table(table, folder):
    return p16.find(folder) if table == "games" else p16.find(folder).positions()


@pytest.mark.parametrize("table", COLUMNS)
def test_the_extension_gives_the_rows_of_parquet(exported, table):
    wheres = [it.sql for it in conditions(table, exported, 300)]
    sources = [f"p16_{table}('{exported}')", f"'{exported / table}.parquet'"]
    ours, theirs = (rows(*(digest(table, source, it) for it in wheres)) for source in sources)
    assert list(zip(wheres, ours, strict=True)) == list(zip(wheres, theirs, strict=True))
    assert len({row["n"] for row in ours}) > 80


@pytest.mark.parametrize("table", COLUMNS)
def test_polars_gives_the_rows_of_parquet(exported, table):
    ours, theirs = (
        python_table(table, exported).lazy(),
        pl.read_parquet(f"{exported / table}.parquet"),
    )
    keys = KEYS[table].split(", ")
    for it in conditions(table, exported, 150):
        found = ours.filter(it.polars).select(keys).collect()
        assert found.equals(theirs.filter(it.polars).select(keys)), it.sql


@pytest.mark.parametrize("table", COLUMNS)
def test_duckdb_in_python_gives_the_rows_of_parquet(exported, table):
    connection = duckdb.connect()
    connection.register("plain", python_table(table, exported))
    connection.register("lazy", python_table(table, exported).lazy())
    for at, it in enumerate(conditions(table, exported, 100)):
        sources = ["lazy" if at % 4 == 0 else "plain", f"'{exported / table}.parquet'"]
        ours, theirs = (
            connection.sql(digest(table, source, it.sql)).fetchall() for source in sources
        )
        assert ours == theirs, it.sql


@pytest.mark.parametrize(
    "query",
    [
        "select (select count(*) from G where white = 'Ann'), (select count(*) from G where white = 'Bob')",
        "with g as (from G) select count(*) from g a join g b on a.white = b.black where a.plies = 3 and b.plies = 4",
        "with g as not materialized (from G where plies > 3) from g where result = '1-0' union all from g where white_elo < 1200 order by archive, game, result",
        "select game, count(*) over (partition by white) from G where white_elo > 1500 qualify count(*) over (partition by black) > 9 order by all",
        "select white, game, archive from G where plies < 9 qualify row_number() over (partition by white order by game, archive) = 1 order by all",
        "select count(*), count(b.game) from G a left join G b on a.game = b.game + 1 and b.white = 'Ann' where a.result = '0-1'",
        "select count(*) from G where white collate nocase = 'ANN'",
        "set default_collation = nocase; select count(*) from G where white in ('ANN', 'BOB') or white > 'Z'",
        "select count(*) from G where white_elo > 1500.5 and white not in ('Ann', null) is null",
        "prepare q as select count(*) from G where white = ?; execute q('Ann'); execute q('Bob')",
        "set timezone = 'Pacific/Auckland'; select count(*) from G where timestamp < '2024-02-02'",
    ],
)  # fmt: skip
def test_each_scan_of_a_query_is_narrowed_by_its_own_conditions(exported, query):
    sources = [f"p16_games('{exported}')", f"'{exported}/games.parquet'"]
    ours, theirs = (rows(query.replace(" G", f" {source}")) for source in sources)
    assert [list(row.values()) for row in ours] == [list(row.values()) for row in theirs] != []


ONLY_ANN = [
    ("white = 'Ann'", pl.col("white") == "Ann"),
    ("white = 'Ann' or black = 'Ann'", (pl.col("white") == "Ann") | (pl.col("black") == "Ann")),
    ("black in ('Anny', 'Cy', 'Di')", pl.col("black").is_in(["Anny", "Cy", "Di"])),
    ("white < 'B'", pl.col("white") < "B"),
    ("id = 'Ann12345'", pl.col("id") == "Ann12345"),
    ("white_elo between 1400 and 1600", pl.col("white_elo").is_between(1400, 1600)),
    ("date < '2020-06-01'", pl.col("date") < datetime.date(2020, 6, 1)),
    (
        "timestamp < '2020-06-01 00:00:00+00'",
        pl.col("timestamp") < datetime.datetime(2020, 6, 1, tzinfo=datetime.timezone.utc),
    ),
    ("result <> '0-1'", pl.col("result") != "0-1"),
    ("speed = 'bullet'", pl.col("speed") == "bullet"),
    ("plies <= 2", pl.col("plies") <= 2),
    ("game = 1", pl.col("game") == 1),
]


@pytest.mark.parametrize(("sql", "expression"), ONLY_ANN)
def test_a_condition_keeps_the_moves_of_other_games_unread(broken_moves, sql, expression):
    games = p16.open(broken_moves)
    assert rows(f"select san from '{broken_moves}' where {sql}") == [{"san": ["e4", "e5"]}]
    assert games.lazy().filter(expression).select("san").collect().rows() == [(["e4", "e5"],)]
    assert duckdb.sql(f"select san from games where {sql}").fetchall() == [(["e4", "e5"],)]


def test_only_the_columns_of_a_query_are_decoded_and_damage_is_an_error(broken_moves):
    games = p16.open(broken_moves)
    assert rows(f"select avg(white_elo) as elo from '{broken_moves}'") == [{"elo": 2000}]
    assert games.lazy().select(pl.col("white_elo").mean()).collect().item() == 2000
    assert duckdb.sql("select avg(white_elo) from games").fetchall() == [(2000,)]

    assert "broken.p16a" in error(f"select san from '{broken_moves}'")
    with pytest.raises(Exception, match="broken.p16a"):
        games.lazy().select("san").collect()
    with pytest.raises(duckdb.Error, match="broken.p16a"):
        duckdb.sql("select san from games").fetchall()


def test_a_condition_comes_after_a_limit_a_sample_and_distinct(odd):
    for games in p16.find(odd, limit=70), p16.find(odd, sample=70), p16.find(odd, sort="elo"):
        for table in games, games.positions(distinct=True):
            whole, wanted = pl.DataFrame(table), (pl.col("result") == "0-1") & (pl.col("game") > 9)
            assert table.lazy().filter(wanted).collect().equals(whole.filter(wanted))
            assert table.lazy().head(20).filter(wanted).collect().equals(whole[:20].filter(wanted))
