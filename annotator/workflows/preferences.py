"""What is remembered for this user, outside any workspace. Nothing here is about a patient."""

import getpass
import json
import os
from pathlib import Path

from platformdirs import user_config_path, user_data_path

APPLICATION = "pathology-annotator"


def default_folder() -> Path:
    return user_data_path(APPLICATION, appauthor=False) / "workspace"


def demo_folder() -> Path:
    return default_folder().with_name("demo")


def last_folder() -> Path:
    return Path(_remembered().get("workspace") or default_folder())


def remember_folder(folder: Path) -> None:
    # After a demo, real reports must not land among the fictional ones.
    if folder.resolve() != demo_folder().resolve():
        _remember("workspace", str(folder.resolve()))


def coder_name() -> str:
    return os.environ.get("ANNOTATOR_CODER") or _remembered().get("coder") or getpass.getuser()


def remember_coder(name: str) -> None:
    _remember("coder", name)


def _file() -> Path:
    return user_config_path(APPLICATION, appauthor=False) / "preferences.json"


def _remembered() -> dict[str, str]:
    try:
        return dict(json.loads(_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _remember(name: str, value: str) -> None:
    values = _remembered() | {name: value}
    _file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _file().touch(0o600)
    _file().write_text(json.dumps(values), "utf-8")
