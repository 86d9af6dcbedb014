"""Where a run that was asked for over HTTP may connect to."""

import sys
from collections.abc import Iterable
from urllib.parse import urlsplit

from fastapi import HTTPException

from dwellsim.core.errors import InputError, at_option, quoted
from dwellsim.core.options import Option
from dwellsim.live.link import Mqtt
from dwellsim.live.same_origin import is_loopback
from dwellsim.server.refusals import ErrorResponse, problems_in, refusal_of
from dwellsim.simulators.outside import connections


class AllowedHosts:
    """The hosts that runs may connect to: loopback, and each HOST:PORT given at the start."""

    def __init__(self, allowed: Iterable[str]) -> None:
        self.allowed = {_address(each) for each in allowed}

    def check_broker(self, url: str) -> None:
        address = Mqtt(url).access().address
        # With a user, the server's own password is sent along.
        self._check(Option.MQTT, address.host, address.port, address.user is None)

    def check_simulator(self, where: str, name: str = "") -> None:
        place = Option.COSIM.entry(name)
        if not where.startswith("tcp://"):
            message = "a request cannot start a program. Give tcp://HOST:PORT."
            raise HTTPException(403, refusal_of(InputError.at(place, message)))
        with at_option(place):
            host, port = connections.parse(where)
        self._check(place, host, int(port), loopback_will_do=True)

    def _check(self, place: str, host: str, port: int, loopback_will_do: bool) -> None:
        if (host, port) in self.allowed or (loopback_will_do and is_loopback(host)):
            return
        address = f"{f'[{host}]' if ':' in host else host}:{port}"
        advice = f"To connect there, the server must be started with --allow {address}"
        print(advice if advice.isprintable() else repr(advice), file=sys.stderr)
        words = (
            f"this server may not connect to {address}. Whoever starts it can allow that, as its "
            "terminal now explains."
        )
        # A form shows the problem beside its field. The message is for programs.
        problems = problems_in(InputError.at(place, words).marked_problems)
        raise HTTPException(403, ErrorResponse(message=advice, problems=problems))


def _address(given: str) -> tuple[str, int]:
    try:
        parts = urlsplit(given if "://" in given else f"//{given}")
        if parts.hostname and parts.port:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError.at(Option.ALLOW, f"write HOST:PORT, not {quoted(given.rpartition('@')[2])}.")
