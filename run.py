"""Sets up whatever is missing, then runs the application.

  python run.py                   open your workspace
  python run.py demo              read the fictional samples, print their suggestions, open them
  python run.py test [ARG...]     run the tests; any arguments go to pytest
  python run.py setup [EXTRA...]  only set up; the extras are team, cluster, dev and package
  python run.py COMMAND ...       any command of `annotator`, such as doctor or suggest

Python packages go into .venv, beside this file. See docs/installing.md.
"""

# Standard library only, and in syntax that an old Python can parse, so that it is told why not.
from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
RECORD = VENV / "set-up.json"
CONSTRAINTS = ROOT / "resources" / "constraints.txt"
OLDEST_PYTHON = (3, 11)
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
HAS_TORCH = (
    "import sys, importlib.metadata as m; sys.exit(m.version('torch').split('+')[0] != sys.argv[1])"
)
EXTRAS = ("team", "cluster", "dev", "package")
TEST_EXTRAS = {"team", "cluster", "dev"}
SIDE_BY_SIDE = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]

TESSERACT, ENSUREPIP = "tesseract", "ensurepip"
# What Qt's wheel links to and does not carry, with the package in Debian and in Arch.
QT_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libgthread-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}
# Each manager's arguments for installing, and its packages for Tesseract with English.
MANAGERS = {
    "apt-get": ("install -y --no-install-recommends", "tesseract-ocr tesseract-ocr-eng"),
    "dnf": ("install -y", "tesseract tesseract-langpack-eng"),
    "zypper": ("install -y", "tesseract-ocr tesseract-ocr-traineddata-english"),
    "pacman": ("-S --needed --noconfirm", "tesseract tesseract-data-eng"),
    "brew": ("install", "tesseract"),
    "winget": ("install --exact --id", "UB-Mannheim.TesseractOCR"),
}


def main(arguments: list[str]) -> None:
    command, rest = arguments[0] if arguments else "", arguments[1:]
    if command in ("-h", "--help", "help"):
        print(__doc__)
    elif sys.version_info < OLDEST_PYTHON:
        sys.exit("This needs Python {}.{} or later: https://www.python.org".format(*OLDEST_PYTHON))
    elif command == "setup":
        unknown = set(rest) - set(EXTRAS)
        if unknown:
            sys.exit(f"There is no extra named {min(unknown)}. Choose from {', '.join(EXTRAS)}.")
        sys.exit(0 if set_up(set(rest), ask_again=True) else 1)
    elif command == "test":
        set_up(TEST_EXTRAS)
        os.chdir(ROOT)
        hand_over("pytest", rest or SIDE_BY_SIDE)
    else:
        set_up(set())
        hand_over("annotator", arguments)


def set_up(extras: set[str], ask_again: bool = False) -> bool:
    """False if a system package is still missing. Reviewing works without Tesseract, so go on."""
    record = read_record()
    missing = missing_from_system()
    if missing and (ask_again or missing != record.get("refused")):
        install_in_system(missing)
        missing = missing_from_system()
    if missing:
        say(system_advice(missing))
    if ENSUREPIP in missing:
        sys.exit(1)
    extras = extras | set(record.get("extras", ()))
    wanted = {"basis": basis(), "extras": sorted(extras)}
    if any(record.get(key) != value for key, value in wanted.items()):
        install_in_venv(extras)
    # A user who may not install is asked for a password once, not at every start.
    reached = {**wanted, "refused": missing}
    if reached != record:
        RECORD.write_text(json.dumps(reached), "utf-8")
    return not missing


def read_record() -> dict[str, Any]:
    """What the last complete set-up installed."""
    try:
        return dict(json.loads(RECORD.read_bytes())) if PYTHON.exists() else {}
    except (OSError, ValueError):
        return {}


def basis() -> str:
    """Changes with the dependencies, or when the checkout moves."""
    files = (ROOT / "pyproject.toml", CONSTRAINTS)
    return hashlib.sha256(bytes(ROOT) + b"".join(file.read_bytes() for file in files)).hexdigest()


def missing_from_system() -> list[str]:
    missing = [] if has_tesseract() else [TESSERACT]
    if sys.platform == "linux":
        missing += [library for library in QT_LIBRARIES if not loads(library)]
    if not PYTHON.exists() and importlib.util.find_spec(ENSUREPIP) is None:
        missing.append(ENSUREPIP)  # Debian leaves it out of Python.
    return missing


def has_tesseract() -> bool:
    """Windows' installer does not add it to PATH, and the application finds it all the same."""
    roots = [os.environ[name] for name in ("ProgramFiles", "LOCALAPPDATA") if name in os.environ]
    installed = [
        Path(root, inside, "Tesseract-OCR") for root in roots for inside in ("", "Programs")
    ]
    folders = os.pathsep.join([*os.get_exec_path(), *map(str, installed)])
    return bool(shutil.which(os.environ.get("ANNOTATOR_TESSERACT") or TESSERACT, path=folders))


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def system_commands(missing: list[str]) -> list[list[str]]:
    """Empty where no known package manager is present."""
    manager = next(filter(shutil.which, MANAGERS), None)
    if manager is None:
        return []
    names = dict.fromkeys(name for need in missing for name in package_of(need, manager).split())
    commands = [[manager, "update"]] if manager == "apt-get" else []
    commands.append([manager, *MANAGERS[manager][0].split(), *names])
    needs_root = manager not in ("brew", "winget") and os.geteuid() != 0
    return [["sudo"] * needs_root + command for command in commands]


def package_of(need: str, manager: str) -> str:
    if need == TESSERACT:
        return MANAGERS[manager][1]
    if need == ENSUREPIP:
        return "python{}.{}-venv".format(*sys.version_info)
    debian, arch = QT_LIBRARIES[need]
    return {"apt-get": debian, "pacman": arch}.get(manager, f"{need}()(64bit)")  # RPM's own name.


def install_in_system(missing: list[str]) -> None:
    for command in system_commands(missing):
        if not shutil.which(command[0]):
            return
        say(f"Installing from the system's packages: {shlex.join(command)}")
        if command[0] == "sudo" and not sys.stdin.isatty():
            command.insert(1, "--non-interactive")
        # An update fails if any one source is down, and the installation may still succeed.
        if not succeeds(command) and command[0] == "sudo" and not may_sudo():
            return


def may_sudo() -> bool:
    return succeeds(["sudo", "--non-interactive", "true"], quietly=True)


def system_advice(missing: list[str]) -> str:
    names = ", ".join(missing)
    commands = system_commands(missing)
    if commands:
        line = " && ".join(map(shlex.join, commands))
        return f"Still missing: {names}. Run this, or ask an administrator to:\n\n    {line}\n"
    return f"Still missing: {names}. See docs/installing.md for where to get it."


def install_in_venv(extras: set[str]) -> None:
    say("Installing the Python packages into .venv. The first time, this takes a few minutes.")
    has_pip = PYTHON.exists() and succeeds([PYTHON, "-m", "pip", "--version"], quietly=True)
    if not (has_pip or succeeds([sys.executable, "-m", "venv", "--clear", VENV])):
        sys.exit(f"Could not create {VENV}. Copy the project to a folder that you can write to.")
    if sys.platform == "linux":
        install_cpu_torch()
    project = f".[{','.join(sorted(extras))}]" if extras else "."
    # Relative, because pip reads some characters of a path as part of the requirement.
    if not pip("--constraint", str(CONSTRAINTS.relative_to(ROOT)), "--editable", project):
        sys.exit("The Python packages could not be installed; pip gives the cause above.")
    succeeds([PYTHON, "-m", "compileall", "-q", ROOT / "annotator"], quietly=True)
    say("Installed.")


def install_cpu_torch() -> None:
    """On Linux, PyPI's torch brings gigabytes of CUDA. A build that the user chose is kept."""
    pins = CONSTRAINTS.read_text("utf-8").split()
    pin = next(pin for pin in pins if pin.startswith("torch=="))
    if succeeds([PYTHON, "-c", HAS_TORCH, pin.partition("==")[2]], quietly=True):
        return
    say("Installing the CPU build of PyTorch.")
    # First where pip is already told to look: a site's mirror may have it and block the rest.
    if pip("--no-deps", f"{pin}+cpu", quietly=True):
        return
    if not pip("--no-deps", "--retries=1", "--timeout=20", "-i", CPU_TORCH_INDEX, f"{pin}+cpu"):
        install = shlex.join([str(PYTHON), "-m", "pip", "install"])
        sys.exit(
            f"PyTorch's CPU build could not be fetched from {CPU_TORCH_INDEX}. Install it from "
            "a file, or take PyPI's build with several gigabytes of CUDA, and run this again:\n\n"
            f"    {install} --no-deps THE_DOWNLOADED_FILE.whl\n    {install} {pin}\n"
        )


def pip(*arguments: str, quietly: bool = False) -> bool:
    install = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]
    if not sys.stderr.isatty():  # Progress is for a person who is waiting.
        install.append("--quiet")
    return succeeds([*install, *arguments], quietly)


def succeeds(command: list[Any], quietly: bool = False) -> bool:
    """Standard output is left to the application's results."""
    output = subprocess.DEVNULL if quietly else 2
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    try:
        done = subprocess.run(command, cwd=ROOT, env=environment, stdout=output, stderr=output)
    except OSError:
        return False
    return done.returncode == 0


def hand_over(module: str, arguments: list[str]) -> NoReturn:
    # -P: a file in the user's folder must not stand in for a module.
    command = [str(PYTHON), "-P", "-m", module, *arguments]
    if os.name == "nt":  # There, exec would return to the prompt at once.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
