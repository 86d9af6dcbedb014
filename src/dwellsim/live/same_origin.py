"""Refuses requests that other web sites send, through the user's browser, to our servers."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import Request


def is_loopback(host: str) -> bool:
    """Whether the host is this machine. Names are not looked up, since an address can change."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.casefold() == "localhost"


def refusal_of(request: Request, any_host: bool = False) -> str | None:
    """Why the request is to be refused, if it is. Another site may only link to the front page."""
    host, headers = request.headers.get("host", ""), request.headers
    if not any_host and not is_loopback(_name_in(host)):
        return "Ask for this server as 127.0.0.1 or localhost."
    foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if headers.get("origin") not in (None, f"http://{host}", f"https://{host}") or (
        foreign and request.scope["path"] != "/"
    ):
        return "A page from another site may not use this server."
    return None


def _name_in(host: str) -> str:
    """Empty unless it is a name and perhaps a port, since answers repeat it in their links."""
    try:
        parts = urlsplit(f"//{host}")
        plain = parts.netloc == host and "@" not in host and parts.port != 0
    except ValueError:
        return ""
    return parts.hostname or "" if plain else ""
