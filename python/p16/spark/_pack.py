"""Packs many dumps across a cluster, a task for each."""

import os
import re
import time
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import SparkSession

from .. import _jobs
from .._jobs import Info, Level
from .._native import File, local_name
from .._paths import AnyPath, Paths, absolute, all_absolute, for_pickle, is_address

PGN_EXTENSIONS = re.compile(r"(\.pgn)?(\.(zst|zstd|bz2|gz|xz|zip))?$", re.IGNORECASE)
SECONDS_BETWEEN_TRIES = 1


def pack(
    spark: SparkSession,
    inputs: Paths,
    output_dir: AnyPath,
    *,
    level: Level = "fast",
    threads: int = 1,
) -> dict[str, Info]:
    """Packs each `x.pgn.zst` to `x.p16a` in `output_dir`, and returns the totals by archive.

    An input may be an address, or a folder of dumps. A task may be run again, or twice at once: an
    archive appears whole or not at all, an up-to-date one is kept, and an unfinished one resumes.
    """
    if is_address(absolute("output_dir", output_dir)):
        raise ValueError("output_dir must be a folder: an address can only be read")
    dumps: dict[str, str] = {}
    seen: set[str | tuple[int, int]] = set()
    for dump in (dump for path in all_absolute("inputs", inputs) for dump in _dumps_at(path)):
        file = (os.stat(dump).st_dev, os.stat(dump).st_ino) if os.path.isfile(dump) else dump
        if file in seen:
            continue
        seen.add(file)
        name = (
            PGN_EXTENSIONS.sub("", os.path.basename(local_name(for_pickle(dump))), count=1)
            + ".p16a"
        )
        archive = os.path.join(absolute("output_dir", output_dir), name)
        if dumps.setdefault(archive, dump) != dump:
            raise ValueError(f"{dumps[archive]!r} and {dump!r} would both be packed to {archive!r}")
    # The largest go first, so that none of them is left to run alone at the end.
    tasks = sorted(
        dumps.items(), key=lambda task: 0 if is_address(task[1]) else -os.path.getsize(task[1])
    )
    os.makedirs(output_dir, exist_ok=True)
    if not tasks:
        return {}

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for number in (number for batch in batches for number in batch["id"].to_pylist()):
            archive, dump = tasks[number]
            _pack_when_unlocked(dump, archive, level, threads)
        yield from ()

    # A data frame, since Spark Connect has no other way to run a task.
    spark.range(len(tasks), numPartitions=len(tasks)).mapInArrow(run, "id long").collect()
    return {archive: File(archive).info() for archive in dumps}


def _dumps_at(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    names = sorted(name for name in os.listdir(path) if not name.startswith("."))
    dumps = [os.path.join(path, name) for name in names if PGN_EXTENSIONS.sub("", name) != name]
    if not dumps:
        raise FileNotFoundError(f"{path!r}: the folder has no PGN files")
    return dumps


def _pack_when_unlocked(dump: str, archive: str, level: Level, threads: int) -> Info:
    """Waits while another attempt holds the archive. Its lock is released when it ends."""
    while True:
        try:
            return _jobs.pack(dump, archive, level=level, skip_existing=True, threads=threads)
        except BlockingIOError:
            time.sleep(SECONDS_BETWEEN_TRIES)
