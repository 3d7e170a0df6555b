"""What a registry has added to, or changed in, the bundled tables."""

from msgspec import Struct


class ReportabilityRule(Struct, frozen=True):
    """One row of the reportability table; the first that matches decides. A blank matches all."""

    reportable: bool
    sites: str = ""  # "C44" or "C70-C72, C75.1"
    histologies: str = ""  # "8000-8005, 8090"
    behaviours: str = ""  # "2, 3"
    from_year: int | None = None
    note: str = ""


class LocalVocabulary(Struct, frozen=True):
    synonyms: tuple[tuple[str, str], ...] = ()  # (code, term)
    reportability: tuple[ReportabilityRule, ...] | None = None  # None keeps the bundled table.
    site_histologies: dict[str, dict[str, str]] = {}  # PathCHART: site, histology, status.
