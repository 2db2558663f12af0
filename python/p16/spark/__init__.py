"""Archives in Spark: `register` adds the format "p16", and `pack` packs dumps across a cluster.

Every executor needs the package, and must see the files under the same paths as the driver.
"""

try:
    from ._pack import pack
    from ._source import register
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}: p16.spark needs the extra p16[spark]") from error

__all__ = ["pack", "register"]
