"""Words that may bear on a field, and what the words around them say."""

from msgspec import Struct

from annotator.domain.fields import Field
from annotator.domain.text import SectionKind
from annotator.suggesting.measurements import Measurement
from annotator.vocabulary.catalogue import Term


class Mention(Struct, eq=False):
    """The scores start at nothing, and are filled in by the judges."""

    field: Field
    positions: tuple[int, ...]  # In `Words`, ascending.
    codes: tuple[str, ...]  # Every code that it can mean.
    cues: set[str] = set()
    reason: str = ""
    terms: tuple[Term, ...] = ()  # A histology's meaning can depend on the site.
    measurement: Measurement | None = None
    section: SectionKind = SectionKind.OTHER
    # `about`: it describes the report's tumour. `exact`: it gives that tumour's very code.
    skim_about: float = 0.0
    skim_exact: float = 0.0
    about: float = 0.0
    exact: float = 0.0
    read: bool = False  # By the transformer; otherwise the skim's scores stand.

    @property
    def first(self) -> int:
        return self.positions[0]

    @property
    def stop(self) -> int:
        return self.positions[-1] + 1

    @property
    def affirmed(self) -> bool:
        return self.cues.isdisjoint(("negated", "doubtful", "historic"))

    def codes_at(self, site: str | None) -> tuple[str, ...]:
        """A term written for this site outranks a general one with the same words."""
        if not self.terms or site is None:
            return self.codes
        applying = [term for term in self.terms if term.applies_at(site)]
        particular = [term for term in applying if term.sites]
        return tuple(dict.fromkeys(term.code for term in particular or applying))
