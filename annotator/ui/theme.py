"""Colours, type and icons, in light and dark."""

from enum import StrEnum
from functools import cache
from string import Template

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from annotator.bundled import bundled

GAP = 8
MARGIN = 12


class Tone(StrEnum):
    """Each names a colour, and with `_soft` a background for it."""

    MUTED = "muted"
    ACCENT = "accent"
    GOOD = "good"
    WARNING = "warning"
    DANGER = "danger"


# Light, then dark. Text keeps a contrast of 4.5 to 1 on every surface that it is set on.
COLOURS = {
    "window": ("#f3f4f7", "#191b20"),
    "surface": ("#ffffff", "#22252c"),
    "canvas": ("#e2e5eb", "#111317"),
    "hover": ("#e9ecf1", "#2d313a"),
    "line": ("#d8dce4", "#363b46"),
    "edge": ("#b4bbc8", "#555c6b"),
    "text": ("#1b2130", "#e6e8ee"),
    "muted": ("#5a6376", "#a0a8b8"),
    "disabled": ("#a0a7b5", "#626a7a"),
    "muted_soft": ("#e9ecf1", "#2d313a"),
    "accent": ("#2754c5", "#8db0ff"),
    "accent_soft": ("#e7eefe", "#26324f"),
    "on_accent": ("#fefeff", "#10162a"),
    "good": ("#176b40", "#6fd39d"),
    "good_soft": ("#e1f4e9", "#1d382b"),
    "warning": ("#874f00", "#f2bd62"),
    "warning_soft": ("#fff2d6", "#3d3119"),
    "danger": ("#b3232a", "#ff9a9a"),
    "danger_soft": ("#fde8e8", "#452427"),
}

# Changed in place, so that icons and painters which hold one follow a change of theme.
_current = {name: QColor(light) for name, (light, _) in COLOURS.items()}


class _Events(QObject):
    changed = Signal()


events = _Events()


def colour(name: str) -> QColor:
    """Shared: copy it before changing it."""
    return _current[name]


def translucent(base: QColor, alpha: int) -> QColor:
    return QColor(base.red(), base.green(), base.blue(), alpha)


@cache
def icon(name: str, tone: str = "muted") -> QIcon:
    """One of the Material Design icons, such as "flag-outline"."""
    return qtawesome.icon(f"mdi6.{name}", color=colour(tone), color_disabled=colour("disabled"))


def is_dark() -> bool:
    return colour("window").lightness() < 128


def font(scale: float = 1.0, bold: bool = False) -> QFont:
    scaled = QFont(QApplication.font())
    scaled.setPointSizeF(scaled.pointSizeF() * scale)
    scaled.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return scaled


def apply(choice: str = "system") -> None:
    """`choice` is "light", "dark" or "system"."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = choice == "dark" or (choice == "system" and system_dark)
    if not application.styleSheet():
        application.setStyle("Fusion")
        application.setFont(_bundled_font(application))
    elif dark == is_dark():
        return
    values = {name: pair[dark] for name, pair in COLOURS.items()}
    for name, value in values.items():
        _current[name].setRgba(QColor(value).rgba())
    application.setPalette(_palette())
    sheet = Template((bundled("resources") / "window" / "style.qss").read_text("utf-8"))
    points = application.font().pointSizeF()
    sizes = {"small": 0.9, "large": 1.15, "huge": 1.7}
    values |= {name: f"{points * scale:.1f}pt" for name, scale in sizes.items()}
    values["images"] = (bundled("resources") / "window").as_posix()
    application.setStyleSheet(sheet.substitute(values))
    events.changed.emit()


def _bundled_font(application: QApplication) -> QFont:
    for path in (bundled("resources") / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(path))
    inter = QFont("Inter")
    inter.setPointSizeF(max(application.font().pointSizeF(), 9.75))
    # A capital I with serifs, so that "grade II" and "ll" differ.
    inter.setFeature(QFont.Tag("cv08"), 1)
    return inter


def _palette() -> QPalette:
    role = QPalette.ColorRole
    roles = {
        "window": (role.Window, role.AlternateBase),
        "surface": (role.Base, role.Button, role.ToolTipBase, role.Light),
        "text": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        "muted": (role.PlaceholderText,),
        "accent": (role.Highlight, role.Link, role.Accent),
        "on_accent": (role.HighlightedText,),
        "line": (role.Mid, role.Midlight),
        "edge": (role.Dark,),
    }
    palette = QPalette()
    for name, members in roles.items():
        for member in members:
            palette.setColor(member, colour(name))
    for member in roles["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, member, colour("disabled"))
    return palette
