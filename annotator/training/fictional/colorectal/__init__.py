"""Fictional colorectal patients: drawn by a seeded generator, or written one by one."""

from annotator.training.fictional.colorectal.episodes import colorectal_cases, colorectal_episodes
from annotator.training.fictional.colorectal.written import (
    written_colorectal_cases,
    written_colorectal_episodes,
)

__all__ = [
    "colorectal_cases",
    "colorectal_episodes",
    "written_colorectal_cases",
    "written_colorectal_episodes",
]
