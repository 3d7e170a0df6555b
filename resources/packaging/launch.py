"""The packaged application's entry point. Workers start here too, so it imports little."""

import multiprocessing
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    # Otherwise a Tesseract that is installed on the computer could lend its language data.
    os.environ["TESSDATA_PREFIX"] = str(Path(sys._MEIPASS, "tesseract", "tessdata"))
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # Windows gives a program without a console none.
            setattr(sys, name, Path(os.devnull).open("r+", encoding="utf-8"))  # noqa: SIM115
    multiprocessing.freeze_support()

    from annotator.cli.main import main

    main()
