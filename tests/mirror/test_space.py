"""Planning the disk, and keeping a catalog."""

import json

from dump_site import Dump, Handler, Site
from harness import Mirror


def test_a_dry_run_gives_the_sizes(mirror: Mirror, site: Site, dump: Dump) -> None:
    mirror.succeeds()
    new = site.publish("2024-02")
    fast, best, indexed = (
        json.loads(mirror.run("--json", "-n", *flags)[0])
        for flags in ([], ["--level", "best"], ["--index"])
    )
    assert [month["download_bytes"] for month in fast["months"]] == [0, len(new.data)]
    assert fast["download_bytes"] == len(new.data) < fast["free_bytes"]
    assert 0 < best["disk_bytes"] < fast["disk_bytes"] < indexed["disk_bytes"]
    assert indexed["months"][0]["disk_bytes"] > 0 == fast["scratch_bytes"]
    assert indexed["scratch_bytes"] > 0
    assert " to download; about " in mirror.run("-n")[1]
    assert site.ranges(new) == []


def test_a_month_that_will_not_fit_stops_the_run(mirror: Mirror, site: Site, dump: Dump) -> None:
    def claim_an_exabyte(handler: Handler) -> None:
        handler.head(200, {"Content-Length": 10**18})

    later = site.publish("2024-02")
    site.faults[dump.path] = [claim_an_exabyte]
    line = mirror.complains("--index")
    assert f"{dump.archive}: will not fit on the disk: it needs about" in line
    assert "scratch space" in line and "is free" in line
    assert site.ranges(later) == []


def test_a_catalog_that_is_there_is_kept_current(mirror: Mirror, site: Site, dump: Dump) -> None:
    mirror.succeeds()
    catalog = mirror.folder / "catalog.json"
    assert not catalog.exists()
    catalog.write_text('{"p16_catalog": 1, "archives": []}')
    later = site.publish("2024-02")
    mirror.succeeds("--index")
    entries = json.loads(catalog.read_text())["archives"]
    assert [entry["name"] for entry in entries] == [dump.archive, later.archive]
    assert all(entry["index_bytes"] for entry in entries)
