"""Kills a process at work on a workspace, and checks what is left.

Run as a module, it is the victim, which prints "ready" when its work begins, and then a line for
each decision once it is saved.
"""

import itertools
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import patch

from annotator.domain.fields import Field
from annotator.domain.review import Part
from annotator.domain.worklist import Query
from annotator.store import models, results, review, schema, worklist
from annotator.workflows import safekeeping
from annotator.workflows.workspace import Workspace
from tests.filling import BREAST, add_reports, codes
from tests.workflows.scans import page_of, write_pdf
from tests.workflows.upgrading import next_format

MARKER = "Zqxjvmarker"
REPORTS, FILES = 40, 12
# The longest wait before the kill, so that it can fall anywhere in the work.
SECONDS = {
    "review": 0.5,
    "import": 4,
    "retrain": 60,
    "export": 0.3,
    "backup": 0.3,
    "migration": 0.1,
}


class Trial:
    """One workspace in `root`, killed over and over."""

    def __init__(self, root, seed=0):
        self.root, self._rng = root, random.Random(seed)
        self._numbers = itertools.count()
        (root / "out").mkdir()
        with Workspace.open(root / "workspace") as workspace:
            self._saved = dict.fromkeys(add_reports(workspace, REPORTS), "1")
            for report_id in self._saved:
                workspace.run(review.confirm_codes, report_id, codes(tumor_size_mm="1"))

    def kill_during(self, work, longest=None):
        folder = self.root / "workspace"
        if work == "migration":
            folder = shutil.copytree(folder, self.root / "upgrading")
        if work == "import":
            self._deliver_files()
        command = [sys.executable, "-m", __name__, work, self.root, folder]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]
        ) as victim:
            assert victim.stdout.readline() == "ready\n"
            time.sleep(self._rng.uniform(0, longest or SECONDS[work]))
            assert victim.poll() in (None, 0), "it failed by itself"
            victim.kill()
            shown = [line.split() for line in victim.stdout if line.endswith("\n")]
        self._saved |= {int(report_id): size for report_id, size in shown}
        if work == "migration":
            with patch.multiple(schema, **next_format(self.root)):
                self._check(folder, work)
            shutil.rmtree(folder)
        else:
            self._check(folder, work)

    def _deliver_files(self):
        shutil.rmtree(inbox := self.root / "inbox", ignore_errors=True)
        inbox.mkdir()
        for number in itertools.islice(self._numbers, FILES):
            if number % 3:
                (inbox / f"{MARKER} {number}.txt").write_text(f"{BREAST}{MARKER} {number}")
            else:
                write_pdf(inbox / f"{MARKER} {number}.pdf", [page_of(MARKER, number)], scanned=True)

    def _check(self, folder, work):
        with Workspace.open(folder) as workspace:
            safekeeping.check(workspace)
            found = workspace.run(results.results_of, list(self._saved))
            sizes = {
                r.id: r.decisions[Part.CODES].labels.tumours[0].values[Field.TUMOR_SIZE]
                for r in found
            }
            # One more may have been saved in the instant before the kill, and not yet shown.
            unshown = {i: size for i, size in sizes.items() if size != self._saved[i]}
            assert sizes.keys() == self._saved.keys() and len(unshown) <= (work == "review")
            assert all(int(size) > int(self._saved[i]) for i, size in unshown.items())
            self._saved = sizes
            assert workspace.run(models.active) is None
            if work == "import":
                _import(workspace, self.root)
                listed = [
                    row.file for row in workspace.run(worklist.rows, Query(text=MARKER), 0, 10**6)
                ]
                assert all(listed.count(path.name) == 1 for path in (self.root / "inbox").iterdir())
        assert list(self.root.rglob("*.partial*")) == []
        if work == "export" and (written := self.root / "out" / "export.csv").exists():
            assert len(written.read_text("utf-8").splitlines()) == REPORTS + 1
        if work == "backup" and (written := self.root / "out" / "backup").exists():
            safekeeping.restore(written, self.root / "restored")
            shutil.rmtree(self.root / "restored")


def _review(workspace, _root):
    for step in itertools.count(time.time_ns() // 1000):
        report_id = step % REPORTS + 1
        workspace.run(review.confirm_codes, report_id, codes(tumor_size_mm=str(step)))
        print(report_id, step, flush=True)


def _import(workspace, root):
    from annotator.workflows.importing import import_paths

    assert import_paths(workspace, [root / "inbox"]).problems == []


def _retrain(workspace, _root):
    from annotator.workflows.retraining import retrain

    retrain(workspace)


def _export(workspace, root):
    from annotator.workflows.exchanging import export

    while True:
        export(workspace, root / "out" / "export.csv")


def _backup(workspace, root):
    while True:
        safekeeping.backup(workspace, root / "out" / "backup")


def _work_until_killed(work, root, folder):
    if work == "migration":
        import alembic.command  # noqa: F401  Loaded first, so that the kill falls in the upgrade.

        with patch.multiple(schema, **next_format(root)):
            print("ready", flush=True)
            Workspace.open(folder).close()
        return
    with Workspace.open(folder) as workspace:
        print("ready", flush=True)
        globals()[f"_{work}"](workspace, root)


if __name__ == "__main__":
    _work_until_killed(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
