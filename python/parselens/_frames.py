"""Tables as DataFrames. pandas is imported only when one is asked for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame


def _frame(columns: Mapping[Any, Sequence[Any]]) -> DataFrame:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("a DataFrame needs pandas: pip install pandas. report() gives the same as dicts") from error
    return pandas.DataFrame(columns)


def _figures(cells: Sequence[Mapping[str, Any]]) -> list[Any]:
    """Counts as integers, and other figures as floats, with NaN where there is none."""
    values = [float("nan") if cell["value"] is None else cell["value"] for cell in cells]
    are_counts = all(value.is_integer() and "." not in cell["text"] for value, cell in zip(values, cells))
    return [int(value) for value in values] if are_counts else values


def of_table(table: Mapping[str, Any]) -> DataFrame:
    """The columns have their names in CSV, and the first is the index."""
    if not table["rows"]:
        return _frame({})
    named = []
    marks = []
    for column, cells in zip(table["columns"], zip(*table["rows"])):
        named.append((column["name"], [cell["text"] for cell in cells] if column["is_text"] else _figures(cells)))
        if column["is_tested"]:
            marks.append((f"{column['name']} significant", [cell["is_significant"] for cell in cells]))
    # By position, since a system may be called what another column is.
    names, values = zip(*named, *marks)
    frame = _frame(dict(enumerate(values))).set_index(0)
    return frame.rename_axis(names[0]).set_axis(list(names[1:]), axis="columns")


def of_words(columns: Mapping[str, Sequence[Any]]) -> DataFrame:
    """Heads stay integers where some are missing."""
    return _frame(columns).astype({name: "Int64" for name in columns if name.endswith("_head")})



def of_records(names: Sequence[str], records: Sequence[Mapping[str, Any]]) -> DataFrame:
    """It has its columns even when it has no rows."""
    return _frame({name: [record[name] for record in records] for name in names})
