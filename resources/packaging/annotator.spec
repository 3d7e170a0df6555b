"""A folder that runs with no Python, Tesseract, network or administrator: see docs/installing.md.

Build it on the kind of system that it is for. It takes that computer's Tesseract.
"""

import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from annotator.reading.tesseract import installation

HERE = Path(SPECPATH)
ROOT = HERE.parents[1]
WINDOWS = sys.platform == "win32"
# Test programs, headers and layout models that come with the libraries.
UNUSED = re.compile(r"torch/(test/|bin/(?!torch_shm_manager))|pymupdf/(layout/resources|mupdf-devel)")


def tesseract():
    """Its program, and its English data. PyInstaller adds the libraries that it links to."""
    found = installation()
    program = Path(found.program).resolve()
    # On Windows the libraries must lie beside the program.
    binaries = [program, *(program.parent.glob("*.dll") if WINDOWS else ())]
    data = [
        (found.english, "tesseract/tessdata"),
        (found.english.with_name("configs"), "tesseract/tessdata/configs"),
    ]
    return [(str(file), "tesseract") for file in binaries], data


def used(files):
    return [file for file in files if not UNUSED.match(Path(file[0]).as_posix())]


binaries, tesseract_data = tesseract()
data = [
    *tesseract_data,
    (ROOT / "models", "annotator/models"),
    (ROOT / "resources", "annotator/resources"),
    (ROOT / "annotator/store/migrations", "annotator/store/migrations"),  # Alembic reads them.
    (ROOT / "LICENSE", "."),
    *collect_data_files("kernels"),  # Read when transformers is imported.
    *copy_metadata("pathology-annotator", recursive=True),  # Versions, and their licences.
]
analysis = Analysis(
    [str(HERE / "launch.py")],
    pathex=[str(ROOT)],
    binaries=binaries,
    datas=[(str(source), target) for source, target in data],
    hiddenimports=collect_submodules("annotator"),  # Commands and tasks are imported by name.
    # Optional parts of our libraries that nothing here calls.
    excludes=["IPython", "mypy", "onnxruntime", "pymupdf4llm", "pytest", "tkinter", "triton"],
    hooksconfig={"matplotlib": {"backends": ["Agg", "QtAgg", "pdf", "svg"]}},
)
modules = PYZ(analysis.pure)
consoles = {"annotator": True, **({"Pathology Annotator": False} if WINDOWS else {})}
programs = [
    EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, upx=False)
    for name, console in consoles.items()
]
COLLECT(*programs, used(analysis.binaries), used(analysis.datas), name="pathology-annotator", upx=False)
