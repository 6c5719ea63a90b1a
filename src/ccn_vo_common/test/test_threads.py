import subprocess
import sys

CODE = """
import numpy
from ccn_vo_common.threads import limit_threads
limit_threads(1)
import cv2, scipy.linalg, threadpoolctl, torch
print(cv2.getNumThreads(), torch.get_num_threads(), *(pool["num_threads"] for pool in threadpoolctl.threadpool_info()))
"""


def test_the_cap_holds_for_libraries_loaded_before_and_after():
    done = subprocess.run([sys.executable, "-c", CODE], capture_output=True, text=True, check=True)
    assert set(done.stdout.split()) == {"1"}
