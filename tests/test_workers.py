import itertools
import os
import subprocess
import sys
from types import SimpleNamespace

from eksnglint.engine import workers

SCRIPT = """
import time
from eksnglint.engine.workers import spread

def work(task):
    print("started", flush=True)
    time.sleep(600)

if __name__ == "__main__":
    list(spread(work, range(20), 2))
"""


def test_workers_end_when_the_parent_is_killed(project):
    project.write({"run.py": SCRIPT})
    with subprocess.Popen([sys.executable, "run.py"], stdout=subprocess.PIPE, text=True) as parent:
        assert "started" in parent.stdout.readline()
        parent.kill()
        # The pipe closes only once every worker has gone.
        parent.communicate(timeout=120)


def process_of(task):
    return task, os.getpid()


def test_a_few_tasks_move_to_other_processes_once_they_prove_slow(monkeypatch):
    clock = itertools.chain([0, 0], itertools.repeat(60))
    monkeypatch.setattr(workers, "time", SimpleNamespace(monotonic=clock.__next__))
    results = list(workers.spread(process_of, range(4), 2))
    assert [task for task, _ in results] == [0, 1, 2, 3]
    assert [process == os.getpid() for _, process in results] == [True, False, False, False]
