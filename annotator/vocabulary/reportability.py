"""Whether a coded tumour is reportable, from a table that a registry can edit."""

from functools import cache

from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError
from annotator.domain.local_vocabulary import LocalVocabulary, ReportabilityRule
from annotator.vocabulary.code_ranges import Scope, behaviour_ranges, histology_ranges, site_ranges
from annotator.vocabulary.code_tables import table_rows


def reportable(
    site: str | None,
    histology: str | None,
    year: int | None = None,
    local: LocalVocabulary | None = None,
) -> tuple[bool, str]:
    """The verdict and a one-line reason. With no year, today's rules apply."""
    if not histology:
        return False, "No tumour is coded"
    rules = bundled_rules() if local is None or local.reportability is None else local.reportability
    for number, rule in enumerate(rules, start=1):
        scope = Scope(rule.sites, rule.histologies, rule.behaviours, rule.from_year)
        if scope.covers(site, histology, year):
            return rule.reportable, rule.note or f"Row {number} of the reportability table applies"
    # A gap in an edited table must not clear a cancer from the worklist.
    return True, "No row of the reportability table applies, so the tumour is kept for review"


@cache
def bundled_rules() -> tuple[ReportabilityRule, ...]:
    return tuple(
        ReportabilityRule(
            reportable=row["reportable"] == "yes",
            sites=row["sites"],
            histologies=row["histologies"],
            behaviours=row["behaviours"],
            from_year=int(row["from_year"]) if row["from_year"] else None,
            note=row["note"],
        )
        for row in table_rows("reportability")
    )


def checked_rule(rule: ReportabilityRule) -> ReportabilityRule:
    """An edited row in its tidy spelling, or an error that names the part at fault."""
    if rule.from_year is not None and not 1900 <= rule.from_year <= 2200:
        raise AnnotatorError(
            f"{rule.from_year} is not a year. Give four digits, or leave it blank."
        )
    return replace(
        rule,
        sites=str(site_ranges(rule.sites)),
        histologies=str(histology_ranges(rule.histologies)),
        behaviours=str(behaviour_ranges(rule.behaviours)),
        note=rule.note.strip(),
    )


@cache
def ambiguous_terms() -> dict[str, bool]:
    """For each hedging phrase, whether a tumour named with it counts as diagnosed."""
    return {row["phrase"]: row["counts"] == "yes" for row in table_rows("ambiguous_terms")}
