"""Keep the libraries' own threads from waiting for each other on a busy machine."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[Any]:
    """Keep matrix products and scikit-learn's loops on one thread, inside a ``with`` block.

    Threads wait for each other after every product. With many small products on a busy machine,
    such as a class's hub, the waiting takes many times longer than the work.
    """
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Find the libraries. That takes milliseconds, so it is done again only after an import."""
    return ThreadpoolController()
