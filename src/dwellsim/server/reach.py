"""Where a run that was asked for over HTTP may connect to."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from fastapi import HTTPException

from dwellsim.cosim import lines
from dwellsim.errors import InputError, quoted
from dwellsim.live.link import Mqtt
from dwellsim.live.origins import is_loopback


class Reach:
    """Loopback, and what was `allowed` as HOST:PORT when the server started."""

    def __init__(self, allowed: Iterable[str]) -> None:
        self.allowed = {_address(each) for each in allowed}

    def check_broker(self, url: str) -> None:
        address = Mqtt(url).access().address
        # With a user, the server's own password is sent along.
        self._check(address.host, address.port, loopback_will_do=address.user is None)

    def check_simulator(self, where: str) -> None:
        if not where.startswith("tcp://"):
            raise HTTPException(403, "A request cannot start a program. Give tcp://HOST:PORT.")
        try:
            host, port = lines.parse(where)
        except ValueError as error:
            raise InputError.at("cosim", str(error)) from None
        self._check(host, int(port), loopback_will_do=True)

    def _check(self, host: str, port: int, loopback_will_do: bool) -> None:
        if (host, port) not in self.allowed and not (loopback_will_do and is_loopback(host)):
            option = f"--allow {f'[{host}]' if ':' in host else host}:{port}"
            raise HTTPException(403, f"To connect there, the server must be started with {option}")


def _address(given: str) -> tuple[str, int]:
    try:
        parts = urlsplit(given if "://" in given else f"//{given}")
        if parts.hostname and parts.port:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError.at("--allow", f"write HOST:PORT, not {quoted(given.rpartition('@')[2])}.")
