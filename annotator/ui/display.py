"""Whether a window can open. Qt aborts the process when it cannot, so this asks first."""

import ctypes
import os
import sys
from pathlib import Path

from annotator.domain.errors import AnnotatorError


class NoDisplay(AnnotatorError):
    """There is no screen to open a window on. The commands need none."""


def check_display() -> None:
    """Raises with the cause and the remedy. Windows and macOS always have what Qt needs."""
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if sys.platform != "linux" or platform not in ("", "xcb"):
        return
    on_wayland = not platform and os.environ.get("WAYLAND_DISPLAY")
    if not (on_wayland or os.environ.get("DISPLAY")):
        raise NoDisplay("There is no display, so the window cannot open.")
    _load_from_qt("lib/libQt6Gui.so.6" if on_wayland else "plugins/platforms/libqxcb.so")
    if not (on_wayland or _x_server_answers()):
        raise NoDisplay(
            "The display that DISPLAY names does not answer, so the window cannot open."
        )


def _load_from_qt(library: str) -> None:
    import PySide6

    try:
        ctypes.CDLL(str(Path(PySide6.__file__).with_name("Qt") / library))
    except OSError as error:
        missing = Path(str(error).partition(": ")[0]).name
        raise AnnotatorError(
            f"The window needs the system library {missing}. `python run.py setup` installs it."
        ) from None


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: a server resets when its last client leaves, and would turn Qt away meanwhile.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    return not xcb.xcb_connection_has_error(connection)
