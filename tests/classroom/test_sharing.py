import multiprocessing
import os
import sys
import time

import pytest

from evaldsl.classroom.sharing import shared_out

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has helpers")
ITEMS = range(64)


def in_helpers(instead, tmp_path):
    """Work that squares. At the second item, this process waits until a helper has got some way."""
    home, sign = os.getpid(), tmp_path / "sign"

    def work(item):
        if os.getpid() != home and item < 55:
            sign.touch()
            instead()
        deadline = time.monotonic() + 30
        while item == 1 and os.getpid() == home and not sign.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return item**2, os.getpid()

    return work


@pytest.mark.parametrize("jobs", [2, 3])
@pytest.mark.parametrize(
    "trouble", [lambda: None, lambda: os._exit(1), lambda: time.sleep(600), lambda: 1 / 0]
)
def test_all_is_done_in_order_whatever_befalls_a_helper(jobs, trouble, tmp_path, capfd):
    squares, makers = zip(*shared_out(in_helpers(trouble, tmp_path), ITEMS, jobs), strict=True)
    assert squares == tuple(item**2 for item in ITEMS)
    assert makers[0] == os.getpid() and len(set(makers)) > 1
    assert not [child for child in multiprocessing.active_children() if child.pid in makers]
    assert capfd.readouterr() == ("", "")


def test_the_first_fault_is_raised_here():
    def work(item):
        if item in (30, 63):
            raise ValueError(item)

    with pytest.raises(ValueError, match="30"):
        list(shared_out(work, ITEMS, 2))


@pytest.mark.parametrize(("items", "jobs"), [(range(0), 2), (range(31), 8), (ITEMS, 1)])
def test_a_small_class_or_one_job_starts_no_helper(items, jobs, monkeypatch):
    monkeypatch.setattr(os, "fork", lambda: pytest.fail("forked"))
    assert list(shared_out(str, items, jobs)) == list(map(str, items))


def test_a_machine_that_can_start_no_more_processes_does_without(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert list(shared_out(str, ITEMS, 2)) == list(map(str, ITEMS))
