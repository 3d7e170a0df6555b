import subprocess
import sys

from annotator.workflows.logs import log_file

_FAULTS = """
import logging, sys, threading
from annotator.workflows.logs import start_logging

def read(text):
    try:
        int(text)
    except ValueError as error:
        raise KeyError(text) from error

start_logging()
thread = threading.Thread(target=read, args=sys.argv[1:])
thread.start(), thread.join()
try:
    read(sys.argv[1])
except KeyError:
    logging.getLogger("annotator.anywhere").exception("Reading failed")
    raise
"""


def test_a_fault_is_logged_by_kind_and_place_but_never_quoted():
    run = subprocess.run([sys.executable, "-c", _FAULTS, "Zqxjv"], capture_output=True, text=True)
    logged = log_file().read_text()
    assert logged.count("builtins.KeyError") == logged.count("builtins.ValueError") == 3
    assert "Zqxjv" not in logged + run.stderr and " read" in run.stderr and run.returncode == 1
