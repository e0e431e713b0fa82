"""The files of named arrays that cross to and from the command. internal/arrays defines the format."""

import io
import json
import struct
from collections.abc import Mapping
from typing import BinaryIO, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

MAGIC = b"\x93SMARRAY"
ALIGNMENT = 8
BLOCK_LENGTH = struct.Struct("Q")

# Names are ids or labels as the command knows them.
Names: TypeAlias = NDArray[np.int64] | list[str]
Array: TypeAlias = NDArray[np.int32] | NDArray[np.float64] | Names
Number = TypeVar("Number", np.int32, np.int64, np.float64)


def write_arrays(file: BinaryIO, arrays: Mapping[str, Array | None]) -> None:
    """Write the arrays that are not None."""
    file.write(MAGIC)
    for name, array in arrays.items():
        if array is None:
            continue
        if isinstance(array, list):
            type_name, data = "json", memoryview(json.dumps(array).encode())
        else:
            type_name, data = array.dtype.name, np.ascontiguousarray(array).data
        for block in memoryview(f"{type_name} {name}".encode()), data:
            file.writelines([BLOCK_LENGTH.pack(block.nbytes), block, bytes(-block.nbytes % ALIGNMENT)])


def encode_arrays(arrays: Mapping[str, Array | None]) -> bytes:
    write_arrays(file := io.BytesIO(), arrays)
    return file.getvalue()


def decode_arrays(data: bytes) -> "ArrayFile":
    return ArrayFile(io.BytesIO(data))


class ArrayFile:
    """The arrays of a file, by name and type."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        blocks = []
        file.seek(len(MAGIC))
        while header := file.read(BLOCK_LENGTH.size):
            (length,) = BLOCK_LENGTH.unpack(header)
            blocks.append(np.empty(length, np.uint8))
            file.readinto(blocks[-1].data)
            file.read(-length % ALIGNMENT)
        self._blocks = {key.tobytes().decode(): data for key, data in zip(blocks[::2], blocks[1::2], strict=True)}

    def __contains__(self, name: str) -> bool:
        return any(key.partition(" ")[2] == name for key in self._blocks)

    def get_numbers(self, name: str, dtype: type[Number]) -> NDArray[Number]:
        return self._blocks[f"{dtype.__name__} {name}"].view(dtype)

    def get_names(self, name: str) -> Names:
        if f"json {name}" not in self._blocks:
            return self.get_numbers(name, np.int64)
        return json.loads(self._blocks[f"json {name}"].tobytes()) or []
