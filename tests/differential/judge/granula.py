"""granula's answers, from one process for each script."""

import re
import resource
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .model import Answer, Statement, decode, encode

MARK = "=-=-=-="
SECONDS_FOR_A_SCRIPT = 180
MOST_BYTES = 4 << 30
ERROR = re.compile(r"(^Code: \d+|panicked at).*", re.MULTILINE)
LOST = Answer(error="granula crashed or did not answer")


def answers(binary: Path, script: Sequence[Statement]) -> list[Answer]:
    """The answers up to and including the first that is lost."""
    marked = "".join(f"{statement.sql}\n;\nSELECT '{MARK}' FORMAT TSV;\n" for statement in script)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        Path(folder, "script.sql").write_bytes(encode(marked))
        command = [str(binary), "--ignore-error", "--queries-file", "script.sql"]
        process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        for limit in (resource.RLIMIT_DATA, resource.RLIMIT_FSIZE):
            resource.prlimit(process.pid, limit, (MOST_BYTES, MOST_BYTES))
        try:
            process.wait(SECONDS_FOR_A_SCRIPT)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        output.seek(0)
        *printed, _ = decode(output.read()).split(f"{MARK}\n")
    found = [Answer(error=error.group()) if (error := ERROR.search(text)) else Answer(text) for text in printed]
    return found if len(found) == len(script) else [*found, LOST]
