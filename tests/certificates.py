"""A certificate authority of the tests' own."""

import shutil
import subprocess

import pytest

_NEW = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"


def issue(folder, names):
    """Makes ca.pem, and machine.pem with machine.key for `names`, such as "IP:127.0.0.1"."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed, so TLS is not tested")
    folder.mkdir(exist_ok=True)
    for options in (
        "-subj /CN=authority -out ca.pem -keyout ca.key -addext keyUsage=keyCertSign",
        "-subj /CN=machine -out machine.pem -keyout machine.key -CA ca.pem -CAkey ca.key "
        f"-addext basicConstraints=CA:FALSE -addext subjectAltName={names}",
    ):
        subprocess.run(f"{_NEW} {options}".split(), cwd=folder, check=True, capture_output=True)
    return folder
