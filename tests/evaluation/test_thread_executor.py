from _thread import interrupt_main
from functools import partial
from threading import Event, current_thread, main_thread

import pytest
from sklearn.dummy import DummyClassifier

import evaldsl
from evaldsl.evaluation.thread_executor import ThreadExecutor


def test_ctrl_c_is_heard_while_work_blocks_and_the_rest_is_dropped(monkeypatch, ctrl_c):
    monkeypatch.setattr("evaldsl.evaluation.thread_executor.POLL_SECONDS", 0.01)
    started, threads, release = [], [], Event()

    def work(item):
        started.append(item)
        threads.append(current_thread())
        if item == 1:
            interrupt_main()
            release.wait(60)

    made = ThreadExecutor(jobs=1).each([partial(work, item) for item in range(5)])
    with pytest.raises(KeyboardInterrupt):
        list(made)
    release.set()
    assert threads[0] is not main_thread()
    threads[0].join()
    assert started == [0, 1]


def test_the_first_fault_in_order_is_raised_even_if_it_comes_last():
    second_failed = Event()

    def work(item):
        second_failed.set() if item else second_failed.wait()
        raise ValueError(item)

    with pytest.raises(ValueError, match="0"):
        list(ThreadExecutor(jobs=2).each([partial(work, 0), partial(work, 1)]))


class OwnEstimator(DummyClassifier):
    pass


@pytest.mark.parametrize(
    ("script", "options", "threads"),
    [
        ("model bayes; test kfold 10", {}, 1),
        ("model bayes; test kfold 10", {"jobs": 3}, 3),
        ("model bayes; test kfold 10 repeat 100", {}, 4),
        ("test kfold 2", {"models": {"own": OwnEstimator()}}, 4),
    ],
)
def test_a_small_test_takes_one_thread_unless_more_are_asked_for(monkeypatch, script, options, threads):
    used, run = [], ThreadExecutor.run
    monkeypatch.setattr("evaldsl.evaluation.thread_executor.available_cores", lambda: 4)
    monkeypatch.setattr(ThreadExecutor, "run", lambda self, calls: used.append(self.jobs) or run(self, calls))
    rows = "\n".join(f"{i % 13}.5,{i % 7},{i % 11},{'ab'[i % 2]}" for i in range(200))
    evaldsl.run(f'data """\nx,y,z,class\n{rows}\n"""; {script}', **options)
    assert used == [threads]
