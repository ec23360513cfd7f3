import subprocess
import sys

LATE_IMPORT = """
import numpy
from threadpoolctl import threadpool_info, threadpool_limits
from iristeach.core.threads import one_thread

with one_thread():
    pass
import sklearn.cluster

with threadpool_limits(2):
    before = threadpool_info()
    with one_thread():
        print({pool["num_threads"] for pool in threadpool_info()})
    print(threadpool_info() == before)
"""


def test_a_library_that_is_imported_later_is_limited_too_and_then_set_free():
    said = subprocess.check_output([sys.executable, "-c", LATE_IMPORT], encoding="utf-8")
    assert said.split() == ["{1}", "True"]
