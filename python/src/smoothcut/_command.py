"""Runs the command, and turns its messages into warnings and exceptions."""

import functools
import inspect
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

from ._arrays import Array, ArrayFile, write_arrays

PACKAGE_DIRECTORY = Path(__file__).parent
NOTE_PREFIX = "note: "
ERROR_PREFIX = "smoothcut: "
USAGE_HINT_PREFIX = "\nRun 'smoothcut"
# From site-packages up to the prefix of the installation.
MAX_PREFIX_DEPTH = 4


class SmoothcutWarning(UserWarning):
    """A note on what was merged, dropped or assumed."""


@functools.cache
def find_executable() -> Path:
    """Return the command that was installed with this package, whatever PATH holds."""
    script = "smoothcut.exe" if os.name == "nt" else "smoothcut"
    for prefix in PACKAGE_DIRECTORY.parents[:MAX_PREFIX_DEPTH]:
        for path in prefix / "bin" / script, prefix / "Scripts" / script:
            if path.is_file():
                return path
    raise RuntimeError(f"the command is not installed with {PACKAGE_DIRECTORY}: install the package with pip")


def warn_caller(message: str) -> None:
    """Issue a SmoothcutWarning at the innermost frame outside this package."""
    frame, stack_level = inspect.currentframe(), 1
    while frame and Path(frame.f_code.co_filename).parent == PACKAGE_DIRECTORY:
        frame, stack_level = frame.f_back, stack_level + 1
    warnings.warn(message, SmoothcutWarning, stacklevel=stack_level)


def format_path(path: str | os.PathLike[str]) -> str:
    """Return a path that the command takes neither for a flag nor for standard input."""
    text = os.fspath(path)
    return os.path.join(os.curdir, text) if text.startswith("-") else text


def format_value(value: object) -> str:
    if isinstance(value, os.PathLike):
        return format_path(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(format_value, value))
    return str(value)


class Invocation:
    """One run of the command, as a context that owns its temporary files."""

    def __init__(self, command: str) -> None:
        self.command = command
        # TemporaryDirectory has a finalizer, which a forked process would run too.
        self.directory = Path(tempfile.mkdtemp(prefix="smoothcut-"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        shutil.rmtree(self.directory)

    def write_input(self, name: str, arrays: Mapping[str, Array | None]) -> Path:
        with (self.directory / name).open("wb") as file:
            write_arrays(file, arrays)
        return self.directory / name

    def run(self, paths: Iterable[str | os.PathLike[str]], options: Mapping[str, object]) -> str:
        """Run the command on paths, with a flag for each option that is not None, and return its JSON."""
        flags = [
            f"--{name.replace('_', '-')}={format_value(value)}"
            for name, value in options.items()
            if value is not None and name != "progress"
        ]
        arguments = [str(find_executable()), self.command, "--json", *flags, *map(format_path, paths)]
        summary_path = self.directory / "summary"
        with (
            summary_path.open("wb") as summary,
            subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=summary, stderr=subprocess.PIPE) as process,
        ):
            try:
                lines = self._read_messages(
                    process.stderr or [], bool(options.get("progress") or options.get("verbose"))
                )
                process.wait()
            except BaseException:
                process.terminate()  # unlike kill, it lets the command remove its unfinished outputs
                process.wait()
                raise
        if process.returncode != 0:
            raise create_error(process.returncode, lines)
        for line in lines:
            if line.startswith(NOTE_PREFIX):
                warn_caller(line.removeprefix(NOTE_PREFIX).rstrip())
        return summary_path.read_text(encoding="utf-8")

    def run_for_arrays(
        self, paths: Iterable[str | os.PathLike[str]], options: Mapping[str, object]
    ) -> tuple[str, ArrayFile]:
        """Like run, and also return the result's arrays."""
        summary = self.run(paths, {**options, "arrays": self.directory / "result"})
        with (self.directory / "result").open("rb") as file:
            return summary, ArrayFile(file)

    def _read_messages(self, stream: Iterable[bytes], is_echoed: bool) -> list[str]:
        lines = []
        for data in stream:
            lines.append(data.decode(errors="replace").replace(f"{self.directory}{os.sep}", ""))
            if is_echoed and not lines[-1].startswith(NOTE_PREFIX):
                print(lines[-1], end="", file=sys.stderr, flush=True)
        return lines


def create_error(status: int, lines: list[str]) -> Exception:
    _, separator, message = "".join(["\n", *lines]).rpartition("\n" + ERROR_PREFIX)
    if separator and status > 0:
        return ValueError(message.partition(USAGE_HINT_PREFIX)[0].rstrip())
    cause = f"was terminated by signal {-status}" if status < 0 else f"exited with status {status}"
    return RuntimeError(f"smoothcut {cause}{message.rstrip()}")
