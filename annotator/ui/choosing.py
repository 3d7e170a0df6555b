"""Choosing a file, a folder, or which reports an action applies to."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QWidget

from annotator.domain.errors import AnnotatorError
from annotator.domain.worklist import Query
from annotator.ui.widgets import button, line_edit, row
from annotator.ui.wording import counted

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

Chosen = Callable[[Path], object]

_visited: list[Path] = []  # Not saved, since a folder may be named after a patient.


def file_to_open(
    over: QWidget, title: str, suffixes: Iterable[str], then: Chosen, start: Path | None = None
) -> None:
    dialog = _dialog(over, title, then, start)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([_filter(suffixes), "All files (*)"])
    dialog.open()


def file_to_save(over: QWidget, title: str, name: str, then: Chosen) -> None:
    """The path always has the ending of `name`, since the ending picks the format."""
    suffix = Path(name).suffix

    def chosen(path: Path) -> None:
        whole = path.with_name(path.name + suffix)
        if path.suffix.lower() == suffix:
            then(path)
        elif whole.exists():  # The dialog asked about replacing another name.
            file_to_save(over, title, str(whole), then)
        else:
            then(whole)

    dialog = _dialog(over, title, chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilter(_filter([suffix]))
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    dialog.open()


def folder_to_use(over: QWidget, title: str, then: Chosen, start: Path | None = None) -> None:
    dialog = _dialog(over, title, then, start)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def _filter(suffixes: Iterable[str]) -> str:
    return " ".join(f"*{suffix}" for suffix in suffixes)


def _dialog(over: QWidget, title: str, then: Chosen, start: Path | None = None) -> QFileDialog:
    """Starts where the last one ended. Qt would start in the program's own folder."""

    def accepted() -> None:
        path = Path(dialog.selectedFiles()[0])
        if start is None:
            _visited[:] = [path.parent]
        then(path)

    folder = next((p for p in (start, *_visited) if p and p.is_dir()), Path.home())
    dialog = QFileDialog(over, title, str(folder))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.finished.connect(over.activateWindow)
    dialog.accepted.connect(accepted)
    return dialog


class FolderField(QWidget):
    def __init__(self, name: str, folder: Path | str = "") -> None:
        super().__init__()
        self.box = line_edit(name)
        self.box.setText(str(folder))
        self.setFocusProxy(self.box)
        self.setLayout(row(self.box, button("Browse…", self._browse)))

    @property
    def path(self) -> Path:
        # Windows copies a path with quotes around it.
        path = Path(self.box.text().strip().strip('"'))
        if not (path.is_absolute() or path.parts[:1] == ("~",)):
            raise AnnotatorError("Give the folder's whole path, or choose it with Browse.")
        return path.expanduser()

    def _browse(self) -> None:
        title = self.box.accessibleName()
        folder_to_use(self.window(), title, lambda path: self.box.setText(str(path)))


class Scope(QComboBox):
    """All reports, the worklist as it is filtered, or the rows selected in it."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._queries: list[Query] = []
        self.offer("All reports", Query())
        self.offer("The worklist, as it is filtered now", window.query)
        if len(ids := window.desk.worklist.selected_ids()) > 1:
            self.offer(f"The {counted(len(ids), 'selected report')}", Query(report_ids=tuple(ids)))

    def offer(self, title: str, query: Query) -> None:
        self._queries.append(query)
        self.addItem(title)

    @property
    def query(self) -> Query:
        return self._queries[self.currentIndex()]
