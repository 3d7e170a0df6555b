"""run.py in a copy of the checkout, with scripts standing in for pip and the package manager."""

import ast
import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
RUN = runpy.run_path(str(ROOT / "run.py"))
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins are for Linux")


class Machine:
    """Each stand-in notes its arguments, and fails if they match one of the patterns given."""

    def __init__(self, folder):
        self.checkout, self.bin, self.log = folder / "a checkout", folder / "bin", folder / "log"
        for name in ("run.py", "pyproject.toml", "resources/constraints.txt"):
            (self.checkout / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, self.checkout / name)
        self.program("tesseract")
        self.python()

    def program(self, path, *failing, then=""):
        path = self.bin / path
        path.parent.mkdir(parents=True, exist_ok=True)
        cases = "".join(f"*'{pattern}'*) exit 1;; " for pattern in failing)
        note = f'echo "{path.name} $*" >> "{self.log}"'
        path.write_text(f'#!/bin/sh\n{note}\ncase "$*" in {cases}esac\n{then}\n')
        path.chmod(0o755)

    def python(self, *failing, has_torch=False):
        failing += () if has_torch else ("importlib.metadata",)
        self.program(self.checkout / ".venv/bin/python", *failing)

    def without_tesseract(self, *failing, then=""):
        (self.bin / "tesseract").unlink()
        self.program("apt-get", *failing, then=then)
        self.program("sudo", then='[ "$1" = --non-interactive ] && shift; "$@"')

    def run(self, *arguments):
        self.log.write_text("")
        done = subprocess.run(
            [sys.executable, self.checkout / "run.py", *arguments],
            env={"PATH": str(self.bin)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        self.calls = self.log.read_text().splitlines()
        return done

    def called(self, words):
        return [call for call in self.calls if words in call]


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@on_linux
def test_the_first_run_installs_and_the_next_only_starts(machine):
    assert machine.run("demo").stdout == ""
    torch, project = machine.called("pip install")
    assert torch.endswith("+cpu") and "--no-deps" in torch and "https" not in torch
    assert project.endswith("--constraint resources/constraints.txt --editable .")
    assert machine.calls[-1] == "python -P -m annotator demo"
    assert machine.run().stderr == ""
    assert machine.calls == ["python -P -m annotator"]


@on_linux
def test_extras_are_added_when_needed_and_kept_when_the_pins_change(machine):
    machine.run("setup")
    machine.run("test", "-k", "sizes")
    assert machine.called(".[cluster,dev,team]")
    assert machine.calls[-1] == "python -P -m pytest -k sizes"
    with (machine.checkout / "resources/constraints.txt").open("a") as pins:
        pins.write("another==1\n")
    machine.run("doctor")
    assert machine.called(".[cluster,dev,team]")
    assert machine.run("setup", "teem").stderr.startswith("There is no extra named teem.")


@on_linux
def test_torch_comes_from_its_cpu_index_when_pip_has_no_cpu_build(machine):
    machine.python("--no-deps torch")
    assert machine.run("setup").returncode == 0
    assert len(machine.called(RUN["CPU_TORCH_INDEX"])) == len(machine.called("--editable")) == 1


@on_linux
def test_without_a_cpu_build_nothing_pulls_cuda_until_the_user_does(machine):
    machine.python("+cpu")
    done = machine.run("demo")
    assert done.returncode == 1 and "pip install torch==" in done.stderr
    assert all(call.endswith("+cpu") for call in machine.called("pip install"))
    machine.python(has_torch=True)
    assert machine.run("demo").returncode == 0
    assert not machine.called("+cpu")


@on_linux
def test_a_failed_installation_is_tried_again(machine):
    machine.python("--editable")
    assert machine.run().returncode == 1 and not machine.called("-m annotator")
    machine.python()
    assert machine.run().returncode == 0 and machine.called("--editable")


@on_linux
def test_tesseract_is_installed_even_if_one_package_source_is_down(machine):
    copy = f"{shutil.which('cp')} '{machine.bin}/sudo' '{machine.bin}/tesseract'"
    machine.without_tesseract("update", then=copy)
    machine.program("true")
    assert machine.run("setup").returncode == 0
    assert machine.called("apt-get install -y --no-install-recommends tesseract-ocr")


@on_linux
def test_a_refusal_prints_the_command_and_the_application_still_starts(machine):
    machine.without_tesseract("update", "install")
    for asked in (True, False):
        done = machine.run()
        assert "apt-get install -y --no-install-recommends tesseract-ocr " in done.stderr
        assert bool(machine.called("apt-get")) == asked
        assert machine.calls[-1] == "python -P -m annotator"
    assert machine.run("setup").returncode == 1 and machine.called("apt-get")


@on_linux
@pytest.mark.parametrize(
    ("manager", "package"),
    [
        ("apt-get", "libxcb-cursor0"),
        ("dnf", "libxcb-cursor.so.0()(64bit)"),
        ("pacman", "xcb-util-cursor"),
    ],
)
def test_a_library_is_named_as_each_package_manager_knows_it(
    machine, monkeypatch, manager, package
):
    machine.program(manager)
    monkeypatch.setenv("PATH", str(machine.bin))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    command = RUN["system_commands"](["libxcb-cursor.so.0"])[-1]
    assert (command[:2], command[-1]) == (["sudo", manager], package)


def test_it_needs_only_the_standard_library_and_an_old_python_can_parse_it():
    nodes = list(ast.walk(ast.parse((ROOT / "run.py").read_text(), feature_version=(3, 7))))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names


def test_every_dependency_has_a_pin_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert set(project["optional-dependencies"]) == set(RUN["EXTRAS"])
    lines = (ROOT / "resources/constraints.txt").read_text().splitlines()
    pairs = (line.split("==") for line in lines if not line.startswith("#"))
    pins = {canonicalize_name(name): version for name, version in pairs}
    for line in sum(project["optional-dependencies"].values(), project["dependencies"]):
        needed = Requirement(line)
        assert pins[canonicalize_name(needed.name)] in needed.specifier, line
