"""Reads an episode's reports into a table of lesions. Rules only, so no torch."""

from annotator.suggesting.colorectal.features import STATUS_FEATURES, status_features
from annotator.suggesting.colorectal.relevance import is_colorectal
from annotator.suggesting.colorectal.table import lesion_table

__all__ = ["STATUS_FEATURES", "is_colorectal", "lesion_table", "status_features"]
