"""The command line."""

import argparse
import io
import sys
from pathlib import Path

from . import golden
from .hunt import hunt


def main() -> int:
    parser = argparse.ArgumentParser(prog="run", description="Compares granula's answers with ClickHouse's.")
    parser.add_argument("generator", help="a module of `generators`, or `golden` to check files of tests/sql")
    parser.add_argument("arguments", nargs="*", help="for the generator, or the golden files")
    parser.add_argument("--bin", type=Path, default=Path("target/debug/granula"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20000, help="accepted statements to compare")
    parser.add_argument("--show", type=int, default=2, help="differences to print for each subject")
    options = parser.parse_intermixed_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if options.generator == "golden":
        verdicts = [golden.check(Path(path)) for path in options.arguments]
        is_clean = all(verdicts)
    else:
        binary = options.bin.resolve()
        is_clean = hunt(options.generator, options.arguments, binary, options.seed, options.count, options.show)
    return 0 if is_clean else 1


sys.exit(main())
