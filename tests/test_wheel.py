import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
WHERE = "from annotator.bundled import bundled as b; print(b('models')); print(b('resources'))"


def test_the_wheel_works_outside_the_checkout(tmp_path):
    """Only the wheel is installed; its dependencies are those that the tests run with."""
    site = tmp_path / "site"

    def output(*command):
        environment = os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    pip, alone = (sys.executable, "-m", "pip"), ("--no-deps", "--no-index")
    output(*pip, "wheel", *alone, "--no-build-isolation", ROOT)
    output(*pip, "install", *alone, "--no-compile", "--target", site, *tmp_path.glob("*.whl"))

    folders = [Path(line) for line in output(sys.executable, "-c", WHERE).splitlines()]
    assert folders == [site / "annotator" / "models", site / "annotator" / "resources"]
    assert list(site.glob("*.dist-info/licenses/LICENSE"))
    (program,) = site.glob("bin/annotator*")
    scan = folders[1] / "samples/sample-l/kidney-resection.pdf"
    row = json.loads(output(program, "suggest", scan))
    assert (row["site"]["code"], row["histology"]["code"]) == ("C64.9", "8310/3")

    # Making a workspace runs the migrations, which are read as files.
    opening = "from annotator.workflows.workspace import Workspace; Workspace.open('new').close()"
    output(sys.executable, "-c", opening)
    assert (tmp_path / "new/workspace.db").exists()
