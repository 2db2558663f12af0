"""What selections, tables and positions share: each is a table to other libraries."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _native
from ._arguments import text, wrong_type

if TYPE_CHECKING:
    import pandas
    import polars

Columns = str | Iterable[str] | None


def column_names(columns: Columns) -> list[str]:
    """A text with commas stays whole, since the extension module splits it."""
    if isinstance(columns, str):
        return [columns] if columns.strip() else []
    if columns is not None and not isinstance(columns, Iterable):
        raise wrong_type("each column", "a str", columns)
    return [text("each column", name) for name in (() if columns is None else columns)]


class Tabular:
    """A table that is read anew on each use."""

    def __new__(cls, *_: Any, **__: Any) -> Any:
        # PyArrow is slow to import, and only DuckDB gains by this.
        if "duckdb" in sys.modules and importlib.util.find_spec("pyarrow"):
            from ._dataset import as_dataset

            return as_dataset(cls)
        return super().__new__(cls)

    def _native_table(self) -> _native.Table:
        raise NotImplementedError

    def __arrow_c_schema__(self) -> object:
        return self._native_table().schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native_table().stream()

    def lazy(self) -> polars.LazyFrame:
        """A Polars frame that decodes only the columns and the games that its query needs.

        It can be collected many times.
        """
        from ._polars import lazy_frame

        return lazy_frame(self._native_table())

    def to_pandas(self) -> pandas.DataFrame:
        """All rows in memory. It needs pandas and PyArrow.

        Whole numbers and booleans get the types of pandas that allow a missing value.
        """
        import pandas
        import pyarrow

        types = {
            pyarrow.int32(): pandas.Int32Dtype(),
            pyarrow.uint16(): pandas.UInt16Dtype(),
            pyarrow.bool_(): pandas.BooleanDtype(),
        }
        return pyarrow.table(self).to_pandas(
            types_mapper=types.get, date_as_object=False, maps_as_pydicts="lossy"
        )
