"""The backend by which pip builds the wheel. The release program does the work, so the build needs only Go."""

import subprocess
from collections.abc import Mapping
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, str] | None = None, metadata_directory: str | None = None
) -> str:
    command = ["go", "run", "./internal/release", "-wheel", str(Path(wheel_directory).resolve())]
    wheel_path = subprocess.check_output(command, cwd=Path(__file__).resolve().parents[1], encoding="utf-8")
    return Path(wheel_path.strip()).name
