"""A database's address, as it may be shown or remembered."""

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError


def without_password(address: str) -> str:
    """Blank for what is not an address, since nobody can tell which part of it is secret."""
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        return ""
    query = {name: value for name, value in url.query.items() if "password" not in name}
    shown = URL.create(url.drivername, url.username, None, url.host, url.port, url.database, query)
    place, mark, options = str(shown).partition("?")
    return place + mark + options.replace("%2F", "/")  # A certificate's path stays readable.
