"""Failures that a user can act on. Anything else is a fault in the program."""


class AnnotatorError(Exception):
    """Its one argument is a plain-text message that gives the cause and, if any, the remedy."""


class UnreadableFile(AnnotatorError):
    """One input file cannot be read. The message gives the cause; the caller adds the name."""


class PasswordNeeded(UnreadableFile):
    """The file is locked, and no password or a wrong one was given."""


class DamagedModel(AnnotatorError):
    """A model's files are missing, altered or from a newer version."""


class TooFewLabels(AnnotatorError):
    """The message says how many are needed."""


class Cancelled(Exception):
    """Raised from a progress callback to stop the work that called it."""
