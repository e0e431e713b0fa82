"""Maps any hashable ids and labels to the integers or strings that the command takes, and back."""

import sys
from collections.abc import Collection, Hashable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arrays import Names

# Ids or labels: integers if all are, and otherwise objects.
Values: TypeAlias = NDArray[np.int64] | NDArray[np.object_]
INT64 = np.iinfo(np.int64)


def is_int64(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool) and INT64.min <= int(value) <= INT64.max


def is_missing(value: object) -> bool:
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None) or value != value


def convert_to_integers(values: Collection[Hashable]) -> NDArray[np.int64] | None:
    """Return values as an array, or None unless all are integers of 64 bits."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "i":
        return values.astype(np.int64, copy=False)
    return np.fromiter(values, np.int64, len(values)) if all(map(is_int64, values)) else None


class NameTable:
    """Gives distinct values distinct names, also where they print alike, as 1 and "1" do."""

    def __init__(self) -> None:
        self._names: dict[Hashable, str] = {}
        self._values: dict[str, Hashable] = {}

    def add_value(self, value: Hashable) -> str:
        """Return the name of value, which is assigned on first use."""
        if value not in self._names:
            name = str(value).encode(errors="backslashreplace").decode()  # UTF-8 has no lone surrogates
            while name in self._values:
                name += f"#{len(self._values)}"
            self._names[value], self._values[name] = name, value
        return self._names[value]

    def encode_ids(self, ids: Collection[Hashable]) -> Names:
        integers = convert_to_integers(ids)
        return [self.add_value(value) for value in ids] if integers is None else integers

    def find_names(self, ids: Collection[Hashable]) -> Names:
        """Like encode_ids, but add nothing: an unknown id is named by its text."""
        integers = None if self._names else convert_to_integers(ids)
        return [self._names.get(value, str(value)) for value in ids] if integers is None else integers

    def encode_labels(self, labels: Collection[Hashable]) -> Names:
        """Like encode_ids, but a missing label is empty, and a float such as 3.0 is an integer."""
        if (integers := convert_to_integers(labels)) is not None:
            return integers
        values = [int(x) if isinstance(x, float | np.floating) and float(x).is_integer() else x for x in labels]
        get_name = str if all(is_missing(x) or is_int64(x) for x in values) else self.add_value
        return ["" if is_missing(x) else get_name(x) for x in values]

    def decode_names(self, names: Names) -> Values:
        """Return the value of each name. One that the command made up stays text, unless all names are integers."""
        if isinstance(names, np.ndarray) and not self._values:
            return names
        texts = names if isinstance(names, list) else map(str, names.tolist())
        return np.fromiter((self._values.get(text, text) for text in texts), np.object_, len(names))
