"""A broker's address, and the password and certificates for it."""

import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.core.textfiles import read_text

PASSWORD_VARIABLE = "DWELLSIM_MQTT_PASSWORD"
#: How long a broker may take for each step of accepting a client.
ANSWER_S = 4
_PORTS = {"mqtt": 1883, "mqtts": 8883, "ws": 80, "wss": 443}
_ALSO = {"tcp": "mqtt", "ssl": "mqtts", "tls": "mqtts"}


class BrokerAddress(NamedTuple):
    """The parts of a broker's URL."""

    scheme: str
    host: str
    port: int
    user: str | None = None
    path: str = ""

    @classmethod
    def parse(cls, url: str) -> "BrokerAddress":
        """Raises InputError. Its message never repeats the URL, which may hold a password."""
        form = "Write it like mqtt://127.0.0.1:1883, mqtts://user@host or embedded."
        login = url.partition("://")[2].rpartition("@")[0] or url.rpartition("@")[0]
        if ":" in login:
            raise InputError.at(
                Option.MQTT,
                f"others can read a password in a URL. Put it in {PASSWORD_VARIABLE} "
                f"(or in a file for {Option.PASSWORD_FILE}).",
            )
        try:
            parts = urlsplit(url.strip() if "://" in url else f"mqtt://{url.strip()}")
            scheme, port = _ALSO.get(parts.scheme, parts.scheme), parts.port
            (parts.hostname or "").encode("idna")
        except ValueError:
            raise InputError.at(Option.MQTT, f"its host or port is not valid. {form}") from None
        if scheme not in _PORTS or not parts.hostname or port == 0:
            raise InputError.at(Option.MQTT, f"this is not the URL of a broker. {form}")
        if parts.query or (parts.path.strip("/") and not scheme.startswith("ws")):
            message = f"the URL ends after the port. (A topic goes in {Option.TOPIC}.)"
            raise InputError.at(Option.MQTT, message)
        user = unquote(parts.username) if parts.username else None
        return cls(scheme, parts.hostname, port or _PORTS[scheme], user, parts.path)

    @property
    def secure(self) -> bool:
        return self.scheme in ("mqtts", "wss")

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"


@dataclass(frozen=True)
class BrokerAccess:
    """Everything that a client needs to connect to a broker."""

    address: BrokerAddress
    #: With None, it is 5 if the broker speaks that, and else 3.1.1.
    version: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None

    def __post_init__(self) -> None:
        if (self.ca_file or self.cert_file or self.key_file) and not self.address.secure:
            message = "certificates need TLS. Start the URL with mqtts:// or wss://."
            raise InputError.at(Option.MQTT, message)
        if self.key_file and not self.cert_file:
            message = f"a key needs its certificate, in {Option.CERT_FILE}."
            raise InputError.at(Option.KEY_FILE, message)

    def tls(self) -> ssl.SSLContext:
        """The TLS settings. They always check the broker's certificate and name."""
        file = self.ca_file
        try:
            context = ssl.create_default_context(cafile=file)
            if file := self.cert_file:
                # With a password of its own, OpenSSL does not stop to ask for one.
                context.load_cert_chain(file, self.key_file, password="")
        except ssl.SSLError:
            what = (
                "certificate with its unencrypted key" if file == self.cert_file else "certificate"
            )
            raise InputError.at(str(file), f"this is not a PEM {what}.") from None
        except OSError as error:
            absent = self.key_file if file and file.exists() and self.key_file else file
            raise InputError.at(str(absent), f"cannot read this file: {error.strerror}.") from None
        context.sslsocket_class = _ShortHandshakeSocket
        return context


class _ShortHandshakeSocket(ssl.SSLSocket):
    def do_handshake(self, block: bool = False) -> None:
        self.settimeout(ANSWER_S)  # paho would wait for as long as its keep-alive
        super().do_handshake(block)


def password_for(address: BrokerAddress, file: Path | None) -> str | None:
    """The first line of `file`, or else the environment's password if the URL names a user."""
    if file is not None and address.user is None:
        raise InputError.at(Option.MQTT, "a password needs a user, as in mqtt://user@host.")
    if file is not None:
        if not (password := read_text(file).partition("\n")[0]):
            raise InputError.at(str(file), "its first line, which is the password, is empty.")
        return password
    return os.environ.get(PASSWORD_VARIABLE) if address.user else None
