"""Where the bundled models and resources are."""

from pathlib import Path


def bundled(folder: str) -> Path:
    """`models` or `resources`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def sample_folder() -> Path:
    """Fictional scans, one folder a patient."""
    return bundled("resources") / "samples"
