"""Everything the benchmark writes lives in one folder of the user's cache."""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HOME = Path(__file__).resolve().parent.parent
ROOT = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "granula-compare"


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def digest(*key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:24]


@contextmanager
def exclusive() -> Iterator[None]:
    """Two runs at once would spoil each other's tables and timings, so the second one waits."""
    ROOT.mkdir(parents=True, exist_ok=True)
    with open(ROOT / "lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log("waiting for another benchmark run to finish")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def dataset(name: str, scale: float, generated: bool, queries: Path) -> Path:
    """The folder of a data set, made on first use and again whenever the generators change."""
    folder = ROOT / f"{name}-{scale:g}"
    version = digest([source.read_bytes() for source in sorted(HOME.glob("datasets/*.py"))])
    if recall(folder, "version") != version:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        if generated:
            log(f"generating {name} at scale {scale:g} in {folder}")
            start = time.perf_counter()
            arguments = [name, str(scale), str(folder), str(queries)]
            subprocess.run([sys.executable, "-B", "-m", "datasets", *arguments], cwd=HOME, check=True)
            os.sync()
            log(f"generated {size_of(folder) / 1e6:,.0f} MB in {time.perf_counter() - start:.0f} s")
        remember(folder, "version", version)
    return folder


def link_files(source: Path, folder: Path) -> None:
    for path in filter(Path.is_file, source.resolve().iterdir()):
        (folder / path.name).unlink(missing_ok=True)
        (folder / path.name).symlink_to(path)


def recall(folder: Path, key: object) -> Any:
    try:
        return json.loads((folder / "memo" / digest(key)).read_text())
    except (FileNotFoundError, json.JSONDecodeError):
        return None


def remember(folder: Path, key: object, value: Any) -> None:
    (folder / "memo").mkdir(exist_ok=True)
    (folder / "memo" / digest(key)).write_text(json.dumps(value))


def size_of(folder: Path) -> int:
    """Bytes in all files, counting hard links once."""
    stats = (path.lstat() for path in folder.rglob("*") if path.is_file())
    return sum({stat.st_ino: stat.st_size for stat in stats}.values())
