"""The data source: a partition for each range of blocks, read as Arrow batches."""

import inspect
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from urllib.parse import unquote, urlsplit

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

from .._archive import Archive
from .._native import File
from .._native import Query as NativeQuery
from .._paths import all_absolute, for_pickle, is_address
from .._selection import find
from ._query import Query, signed, signed_schema

# About 60,000 games of a recent dump, which take about a second to decode.
BLOCKS_PER_PARTITION = 32
OWN_OPTIONS = {"path", "paths", "columns", "blocks_per_partition"}


def register(spark: SparkSession) -> None:
    """Makes `spark.read.format("p16").load(path)` read an archive, or a folder of them.

    At an address, the executors read it with the credentials of their own environment.

    The option `columns` names the columns to decode, with commas. Any filter of `p16.find` is an
    option too, and is applied before games are decoded. With `positions`, there is a row for each
    move, and `ply`, `min_clock` and `matching` choose among them.
    """
    spark.dataSource.register(Source)


@dataclass
class GameRange(InputPartition):
    """The games `start:stop` of an archive, which begin and end with a block."""

    path: str
    # To notice if the archive is replaced during the job.
    archive_games: int
    start: int
    stop: int


class Source(DataSource):
    @classmethod
    def name(cls) -> str:
        return "p16"

    def schema(self) -> StructType:
        names = self.options.get("columns", "").replace(",", " ").split()
        return from_arrow_schema(signed_schema(pa.schema(self._query().table(find([]), names))))

    def _query(self) -> Query:
        return Query({name: it for name, it in self.options.items() if name not in OWN_OPTIONS})

    def reader(self, schema: StructType) -> "Reader":
        paths = json.loads(self.options.get("paths", "[]"))
        paths += [self.options["path"]] if "path" in self.options else []
        if not paths:
            raise ValueError("the format p16 needs the path of an archive or a folder")
        blocks = int(self.options.get("blocks_per_partition", BLOCKS_PER_PARTITION))
        if blocks < 1:
            raise ValueError(f"blocks_per_partition must be at least 1, and is {blocks}")
        return Reader(all_absolute("path", map(_own_path, paths)), schema, blocks, self._query())


class Reader(DataSourceReader):
    """It must not implement `pushFilters`. Spark reuses one reader for all scans of a loaded data
    frame, and does not tell it, so one scan's conditions would take rows away from the others."""

    def __init__(self, paths: list[str], schema: StructType, blocks: int, query: Query) -> None:
        self.archives = [for_pickle(path) for path in NativeQuery(paths).paths()]
        self.schema = _arrow_schema(schema)
        self.blocks_per_partition = blocks
        self.query = query
        # A mistake is reported now, and not by every task.
        query.table(find([]), self.schema.names)

    def partitions(self) -> list[GameRange]:
        ranges = []
        date = self.query.filters.get("date")
        for path in self.archives:
            if date is not None and find(path, date=date)._query.is_ruled_out():
                continue
            *block_starts, games = [0, *File(path).block_ends()]
            borders = [*block_starts[:: self.blocks_per_partition], games]
            ranges += [GameRange(path, games, start, stop) for start, stop in pairwise(borders)]
        # Spark needs at least one partition.
        return ranges or [GameRange(self.archives[0], 0, 0, 0)]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        assert isinstance(partition, GameRange)
        if partition.start == partition.stop:
            return
        archive = Archive(partition.path, threads=1)
        if len(archive) != partition.archive_games:
            raise ValueError(f"{archive!r}: the archive was replaced during the job")
        table = self.query.table(archive[partition.start : partition.stop], self.schema.names)
        for batch in pa.RecordBatchReader.from_stream(table):
            yield signed(batch).cast(self.schema)


def _arrow_schema(schema: StructType) -> pa.Schema:
    # PySpark 4.1 assumes UTC and has no such argument. Later versions require it.
    takes_timezone = "timezone" in inspect.signature(to_arrow_schema).parameters
    options: dict[str, Any] = {"timezone": "UTC"} if takes_timezone else {}
    return to_arrow_schema(schema, **options)


def _own_path(path: str) -> str:
    if path.startswith("file:"):
        return unquote(urlsplit(path).path)
    # Hadoop's names for S3.
    path = re.sub("^s3[an]://", "s3://", path)
    if "://" in path and not is_address(path):
        scheme = path.partition("://")[0]
        raise ValueError(f"{scheme}:// cannot be read: use http, https, s3 or a shared file system")
    return path
