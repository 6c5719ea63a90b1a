"""Time and peak memory of a whole Python process, on Linux."""

import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass

from ccn_vo_common.errors import InputError

# The kernel's own account of a child's peak would include the memory of this, its parent.
_REPORT_MEMORY = "import atexit, sys; atexit.register(lambda: print(open('/proc/self/status').read(), file=sys.stderr))"


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float
    messages: str


def python_cost(code: str, *arguments: object, **environment: str) -> Cost:
    command = [sys.executable, "-c", f"{_REPORT_MEMORY}\n{code}", *map(str, arguments)]
    start = time.perf_counter()
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    seconds, messages = time.perf_counter() - start, done.stderr.rpartition("Name:")[0]
    if done.returncode:
        raise InputError(f"{' '.join(command[3:])} failed: {messages.strip()}")
    return Cost(seconds, int(re.findall(r"VmHWM:\s*(\d+)", done.stderr)[-1]) / 1024, messages)


def command_cost(*arguments: object, **environment: str) -> Cost:
    """Of `ccn-vo ARGUMENTS`."""
    return python_cost("from ccn_vo.cli import main; main()", *arguments, **environment)
