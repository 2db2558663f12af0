"""The command against nginx, with and without TLS, and against S3."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from servers import KEY_ID, SECRET

P16 = os.environ.get("P16", Path(__file__).parents[2] / "target/debug/p16")


def failure(*arguments, status=1, **variables):
    environment = {**os.environ, **variables}
    done = subprocess.run([P16, *arguments], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    assert KEY_ID not in done.stderr and SECRET not in done.stderr
    return done.stderr


@pytest.fixture(params=["http", "https", "s3"])
def publish(request, web, s3, folder):
    """Puts a file on a server, and returns its address."""

    def put(path):
        if request.param == "s3":
            return s3.put(f"s3://games/one of+thèse/{path.name}", path.read_bytes())
        (folder / "published").mkdir(exist_ok=True)
        shutil.copy(path, folder / "published")
        return f"{getattr(web, request.param)}/published/{path.name}"

    return put


def test_a_dump_is_packed_from_its_address(cli, dump, publish):
    sha256 = hashlib.sha256(dump.read_bytes()).hexdigest()
    packed = cli.run("pack", publish(dump), "--sha256", sha256, "-o", "-")
    assert packed == cli.run("pack", dump, "-o", "-")


def test_an_archive_and_its_index_give_the_answers_of_the_files(cli, mixed, publish, tmp_path):
    local = Path(shutil.copy(mixed, tmp_path / "indexed.p16a"))
    cli.run("index", local)
    address = publish(local)
    publish(local.with_suffix(".p16i"))
    assert json.loads(cli.run("info", "--json", address))["index"]["current"]
    cli.run("verify", address)
    for command, *rest in [
        ("unpack", "-c"),
        ("get", "2", "2999"),
        ("find", "--elo", "1800..", "--json"),
        ("explore", "--moves", "1. e4", "--json"),
    ]:
        answer = cli.run(command, address, *rest).replace(address.encode(), bytes(local))
        assert answer == cli.run(command, local, *rest)


def test_a_missing_file_is_named(publish, mixed):
    address = publish(mixed).replace("mixed", "missing")
    assert f"{address}: HTTP 404" in failure("info", address)


def test_tls_is_checked_and_never_left(cli, web, mixed, tmp_path):
    address = f"{web.https}/mixed.p16a"
    (tmp_path / "none.pem").touch()
    for command in ("info",), ("pack", "-o", str(tmp_path / "x.p16a")):
        message = failure(*command, address, SSL_CERT_FILE=str(tmp_path / "none.pem"))
        assert "certificate" in message and "tries" not in message
        assert "not encrypted" in failure(*command, f"{web.https}/plain/mixed.p16a")
    assert cli.count(f"{web.http}/secure/mixed.p16a") == cli.count(mixed)


def test_a_prefix_is_a_folder(cli, s3, folder, mixed):
    for stray in ".hidden.p16a", "notes.txt", "deeper/x.p16a":
        s3.put(f"s3://games/all/{stray}", b"no archive")
    s3.put("s3://games/all-others.p16a", b"no archive")
    for prefix in "s3://games/all", "s3://games/all/":
        assert cli.run("find", prefix, "--format", "uci") == cli.run(
            "find", folder, "--format", "uci"
        )
    assert cli.count(s3.put("s3://games/unnamed", mixed.read_bytes())) == cli.count(mixed)
    assert "has no .p16a archives" in failure("find", "s3://games/nothing/")


def test_a_listing_of_several_pages_is_read_to_its_end(cli, s3, folder):
    for number in range(1001):
        s3.put(f"s3://games/long/{number}.txt", b"")
    s3.put("s3://games/long/z.p16a", (folder / "odd.p16a").read_bytes())
    assert cli.count("s3://games/long/") == 3


def test_credentials_are_needed_unless_the_bucket_is_public(cli, s3, mixed, monkeypatch):
    private = "s3://games/all/mixed.p16a"
    assert "HTTP 403" in failure("info", private, AWS_SECRET_ACCESS_KEY="wrong")
    assert "only one of" in failure("info", private, status=2, AWS_SECRET_ACCESS_KEY="")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "are not set" in failure("info", private)
    assert cli.count(s3.put("s3://public/x.p16a", mixed.read_bytes())) == cli.count(mixed)


def test_a_mirror_is_kept_over_https(cli, web, folder, dump, tmp_path):
    site = folder / "site/standard"
    site.mkdir(parents=True)
    name = "lichess_db_standard_rated_2024-01.pgn.zst"
    shutil.copy(dump, site / name)
    (site / "list.txt").write_text(name)
    (site / "sha256sums.txt").write_text(f"{hashlib.sha256(dump.read_bytes()).hexdigest()}  {name}")
    report = cli.run("mirror", tmp_path, "--base-url", f"{web.https}/site", "--index", "--json")
    (month,) = json.loads(report)["months"]
    cli.run("verify", month["archive"], "--against", dump)
    assert Path(month["archive"]).with_suffix(".p16i").exists()
