"""Fits one solver, in that solver's own environment. It needs only NumPy and the solver.

Jobs come in as JSON lines and results go out the same way. Each job runs in a forked process,
under caps on CPU time and memory, so that imports and compilation are paid once and never timed.
"""

import json
import os
import resource
import signal
import sys
import time
import warnings
from statistics import median

import numpy as np

NO_LIMIT = 10**6
REPEAT_SECONDS = 0.3  # A quick fit is repeated for this long, and the median counts.


def certlearn(job, rows):
    from certlearn import OptimalTreeClassifier

    model = OptimalTreeClassifier(job["depth"], job["price"] * rows, job["stop"], job["threads"])
    return model, lambda: model.model_.conditions


def contree(job, _rows):
    from pycontree import ConTree

    return ConTree(max_depth=job["depth"], time_limit=job["stop"] or NO_LIMIT), None


def pytrees(job, _rows):
    from pytrees import ConTreeClassifier

    anytime = {"use_lds": True, "sort_by_heuristic": True} if job["stop"] else {}
    return ConTreeClassifier(job["depth"], max_time=job["stop"] or NO_LIMIT, **anytime), None


def dl85(job, _rows):
    from pytrees import DL85Classifier

    return DL85Classifier(max_depth=job["depth"], max_time=NO_LIMIT), None


def cart(job, _rows):
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(max_depth=job["depth"], random_state=0), None


def streed(job, _rows):
    from pystreed import STreeDClassifier

    task = "cost-complex-accuracy" if job["price"] else "accuracy"
    model = STreeDClassifier(task, job["depth"], cost_complexity=job["price"], time_limit=NO_LIMIT)
    return model, lambda: model.get_n_leaves() - 1


def gosdt(job, _rows):
    from gosdt import GOSDTClassifier

    # Its depth counts the leaves as a level.
    model = GOSDTClassifier(job["price"], allow_small_reg=True, depth_budget=job["depth"] + 1)
    return model, lambda: model.result_.model.count('"feature"')


def imodels(job, _rows):
    from imodels import FastSmallTreeClassifier

    model = FastSmallTreeClassifier(job["price"], time_limit=None)  # It has no limit on depth.
    return model, lambda: model.n_leaves_ - 1


SOLVERS = {
    make.__name__: make
    for make in (certlearn, contree, pytrees, dl85, cart, streed, gosdt, imodels)
} | {"baseline": certlearn}
TAKES_ONE_BIT_A_CUT = (dl85, streed, gosdt)


def warm_up(make):
    X = np.random.default_rng(0).integers(0, 2, (64, 4)).astype(float)
    job = {"depth": 2, "price": 0.02, "stop": None, "threads": 1}
    make(job, len(X))[0].fit(X, (X[:, 0] != X[:, 1]).astype(int))


def cpu_seconds():
    """Unlike `time.process_time`, this stays precise while a CPU timer is set."""
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def peak_bytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak


def interrupt_after(seconds):
    signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, seconds)


def measure(make, job):
    X, y = np.load(job["X"]), np.load(job["y"])
    if make in TAKES_ONE_BIT_A_CUT:
        if X.max() > 1:
            X = np.column_stack([c <= cut for c in X.T for cut in np.unique(c)[:-1]])
        X = X.astype(np.intc)
    warm_up(make)
    before, runs = peak_bytes(), []
    while sum(wall for _, wall in runs) < REPEAT_SECONDS and len(runs) < 500:
        model, count_splits = make(job, len(y))
        signal.setitimer(signal.ITIMER_PROF, job["cap"])  # Ends the process.
        if job["interrupt"]:
            interrupt_after(job["interrupt"])
        cpu, wall = cpu_seconds(), time.perf_counter()
        try:
            model.fit(X, y)
        except KeyboardInterrupt:
            return {"status": "interrupted", "wall": time.perf_counter() - wall}
        runs.append((cpu_seconds() - cpu, time.perf_counter() - wall))
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)
        if len(runs) == 1:
            memory = X.nbytes + peak_bytes() - before
    result = {
        "status": "finished",
        "cpu": median(cpu for cpu, _ in runs),
        "wall": median(wall for _, wall in runs),
        "memory": memory,
        "errors": int(np.sum(np.asarray(model.predict(X)) != y)),
        "splits": int(count_splits()) if count_splits else None,
    }
    if make is certlearn:
        result |= {"optimal": model.optimal_, "lower": model.lower_bound_, "tree": str(model)}
    return result


def run_forked(make, job):
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            resource.setrlimit(resource.RLIMIT_AS, (job["memory_cap"], job["memory_cap"]))
            result = measure(make, job)
        except Exception as error:
            result = {"status": "failed", "reason": repr(error)}
        with os.fdopen(writing, "w") as pipe:
            json.dump(result, pipe)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        answer = pipe.read()
    ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if ending == -signal.SIGPROF:
        return {"status": "stopped", "cpu": job["cap"]}
    return json.loads(answer) if answer else {"status": "failed", "reason": f"exit {ending}"}


def main():
    warnings.simplefilter("ignore")
    results = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Some solvers print.
    make = SOLVERS[sys.argv[1]]
    warm_up(make)
    for line in sys.stdin:
        print(json.dumps(run_forked(make, json.loads(line))), file=results, flush=True)


if __name__ == "__main__":
    main()
