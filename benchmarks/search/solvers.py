"""Installing the peers, and handing jobs to one worker process for each solver."""

import json
import os
import subprocess
import sys
from pathlib import Path

# gosdt needs an older scikit-learn than the others.
ENVIRONMENTS = {
    "main": [
        "pycontree==1.0.8",
        "pytrees-rs==2.0.0",
        "pystreed==1.4.0",
        "imodels==3.0.4",
        "numba",
        "six",
    ],
    "gosdt": ["gosdt==1.0.4", "scikit-learn==1.5.*"],
}
HOMES = {
    "contree": "main",
    "pytrees": "main",
    "dl85": "main",
    "streed": "main",
    "imodels": "main",
    "gosdt": "gosdt",
}
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")


class Solvers:
    def __init__(self, scratch, baseline):
        self._scratch, self._baseline = scratch, baseline
        self._workers = {}

    def run(self, solver, job):
        if solver not in self._workers:
            self._workers[solver] = subprocess.Popen(
                [self._python(solver), "-P", Path(__file__).with_name("worker.py"), solver],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=os.environ | ONE_THREAD,
            )
        worker = self._workers[solver]
        print(json.dumps(job), file=worker.stdin, flush=True)
        if not (answer := worker.stdout.readline()):
            raise SystemExit(f"The worker for {solver} did not start; its message is above.")
        return json.loads(answer)

    def close(self):
        for worker in self._workers.values():
            worker.communicate()

    def _python(self, solver):
        if solver not in HOMES:
            return self._baseline if solver == "baseline" else sys.executable
        folder, packages = self._scratch / HOMES[solver], ENVIRONMENTS[HOMES[solver]]
        python, receipt = folder / "bin" / "python", folder / "installed.txt"
        if not (receipt.exists() and receipt.read_text().split() == packages):
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            subprocess.run(
                [python, "-m", "pip", "install", "-q", *packages], check=True, stdout=sys.stderr
            )
            receipt.write_text("\n".join(packages))
        return python
