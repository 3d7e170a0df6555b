"""How numbers and times are put into words, the same everywhere."""

from datetime import UTC, datetime


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """Rounded down, and never 100: a suggestion is not a certainty."""
    return f"{min(int(share * 100), 99)}%" if share >= 0.01 else "<1%"


def duration(seconds: float) -> str:
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"


def one_line(text: str, limit: int = 200) -> str:
    flat = " ".join(text[: 4 * limit].split())
    return flat if len(flat) <= limit else flat[: limit - 1] + "…"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def local_time(iso_utc: str) -> str:
    moment = datetime.fromisoformat(iso_utc)
    return f"{moment.replace(tzinfo=moment.tzinfo or UTC).astimezone():%Y-%m-%d %H:%M}"
