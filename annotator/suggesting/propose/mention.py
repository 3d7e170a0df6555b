"""Words that may bear on a field, and what the words around them say."""

from math import exp, log

from msgspec import Struct

from annotator.domain.fields import Field
from annotator.domain.text import SectionKind
from annotator.suggesting.measurements import Measurement
from annotator.vocabulary.catalogue import Term

Score = tuple[float, float]
"""`about`: the mention describes the report's tumour. `exact`: it gives that tumour's very code."""

# How much the skim, the recurrent reader and the transformer count, in log odds.
_UNREAD_SAYS, _READ_SAYS = (0.3, 0.7), (0.1, 0.45, 0.45)
_SUREST = 1e-4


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
    skim_about: float = 0.0
    skim_exact: float = 0.0
    recurrent: Score = (0.0, 0.0)
    transformer: Score | None = None  # None outside the passages that it reads.
    about: float = 0.0  # These two are all the judges' together.
    exact: float = 0.0

    @property
    def read(self) -> bool:
        return self.transformer is not None

    @property
    def at_first_sight(self) -> Score:
        """Without the transformer."""
        return _together(((self.skim_about, self.skim_exact), self.recurrent), _UNREAD_SAYS)

    def settle(self, transformer: Score | None) -> None:
        self.transformer = transformer
        quick = (self.skim_about, self.skim_exact), self.recurrent
        self.about, self.exact = (
            _together((*quick, transformer), _READ_SAYS) if transformer else self.at_first_sight
        )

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


def _together(scores: tuple[Score, ...], says: tuple[float, ...]) -> Score:
    about = exact = 0.0
    for (own_about, own_exact), say in zip(scores, says):
        about += say * log((own_about + _SUREST) / (1 - own_about + _SUREST))
        exact += say * log((own_exact + _SUREST) / (1 - own_exact + _SUREST))
    return 1 / (1 + exp(-about)), 1 / (1 + exp(-exact))
