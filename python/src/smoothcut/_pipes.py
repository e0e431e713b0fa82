"""Exchanges lists of messages with the command's shard processes. internal/shard defines the protocol."""

import contextlib
import subprocess
from collections.abc import Iterable
from typing import IO, Self, cast

from ._arrays import BLOCK_LENGTH
from ._command import create_error, find_executable


class ShardProcess:
    """A running `smoothcut shard`, as a context. It uses no file, and also ends if its parent is killed."""

    def __init__(self, *arguments: str) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen([find_executable(), "shard", *arguments], stdin=pipe, stdout=pipe, stderr=pipe)
        self._input = cast("IO[bytes]", self._process.stdin)
        self._output = cast("IO[bytes]", self._process.stdout)
        self._errors = cast("IO[bytes]", self._process.stderr)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        with contextlib.suppress(BrokenPipeError), self._process:  # closes the pipes, and waits
            pass

    def send_messages(self, messages: Iterable[bytes]) -> None:
        try:
            for message in *messages, b"":
                self._input.writelines([BLOCK_LENGTH.pack(len(message)), message])
            self._input.flush()
        except BrokenPipeError:
            raise self._create_error() from None

    def receive_messages(self) -> list[bytes]:
        messages = []
        while length := BLOCK_LENGTH.unpack(self._read_bytes(BLOCK_LENGTH.size))[0]:
            messages.append(self._read_bytes(length))
        return messages

    def exchange_messages(self, messages: Iterable[bytes]) -> list[bytes]:
        self.send_messages(messages)
        return self.receive_messages()

    def _read_bytes(self, length: int) -> bytes:
        data = self._output.read(length)
        if len(data) < length:
            raise self._create_error()
        return data

    def _create_error(self) -> Exception:
        errors = self._errors.read().decode(errors="replace")
        return create_error(self._process.wait(), [errors])
