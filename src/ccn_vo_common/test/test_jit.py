import os
import subprocess
import sys

CALLEE = """
from ccn_vo_common.jit import kernel
OFFSET = {offset}
@kernel
def scaled(x):
    return {factor} * x
"""
CALLER = """
from callee import OFFSET, scaled
from ccn_vo_common.jit import kernel
@kernel
def total(x):
    return scaled(x) + OFFSET
print(total(1))
"""


def run(folder, factor=2, offset=10):
    """The caller's result in a new process, and whether that said it was compiling."""
    (folder / "callee.py").write_text(CALLEE.format(factor=factor, offset=offset))
    (folder / "caller.py").write_text(CALLER)
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment["XDG_CACHE_HOME"] = str(folder / "user cache")
    command = [sys.executable, "-B", "caller.py"]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True)
    return int(done.stdout), "Compiling" in done.stderr


def test_cache_outlives_an_unwritable_install_but_not_a_change_in_another_file(tmp_path):
    (tmp_path / "__pycache__").touch()  # Unlike permissions, this stops root too.
    assert run(tmp_path) == (12, True)
    assert run(tmp_path) == (12, False)
    assert run(tmp_path, factor=3) == (13, True)
