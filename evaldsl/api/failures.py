"""Turns unexpected exceptions into errors that a command can print or a page can show."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

from evaldsl.diagnostics import EvaldslError, Message, user_error
from evaldsl.diagnostics.errors import is_panic
from evaldsl.runtime.cancellation import Cancelled

_WRITE_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def failures_explained(*expected: type[Exception]) -> Iterator[None]:
    """Raise an `EvaldslError` in place of any exception of the block, other than those `expected`."""
    try:
        yield
    except (EvaldslError, Cancelled):
        raise
    except expected:
        raise
    except MemoryError:
        raise user_error(Message("call.memory"), Message("call.less_work")) from None
    except BaseException as error:
        if isinstance(error, OSError) and error.errno in _WRITE_FAILURES:
            raise user_error(Message("call.no_room"), Message("call.make_room")) from None
        if os.environ.get("EVALDSL_DEBUG") or not (isinstance(error, Exception) or is_panic(error)):
            raise
        raise user_error(Message("call.internal", reason=repr(error)), Message("call.report_it")) from None
