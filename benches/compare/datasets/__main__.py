import subprocess
import sys
from pathlib import Path

from . import files, hits


def tpch(folder: Path, scale: float) -> None:
    subprocess.run(["tpchgen-cli", "parquet", "-q", "-s", str(scale), "-o", str(folder)], check=True)


name, scale, folder, queries = sys.argv[1:]
if name == "hits":
    hits.write(Path(folder), float(scale), Path(queries, "hits.schema.sql"))
else:
    {"files": files.write, "tpch": tpch}[name](Path(folder), float(scale))
