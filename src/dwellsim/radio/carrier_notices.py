"""Tells those who carry a radio when it has been connected or disconnected."""

from collections.abc import Collection, Iterator, Sequence

from dwellsim.messages.home import CONNECTED, DISCONNECTED, Notice
from dwellsim.radio.checks import Radio
from dwellsim.radio.link_recorder import LinkRecorder


class CarrierNotifier:
    """The maker of notices for the carriers in `notified`. It remembers what each was last told."""

    def __init__(
        self, radios: Sequence[Radio], notified: Collection[str], links: LinkRecorder
    ) -> None:
        self.links = links
        #: For each radio whose carrier is notified, whether they were last told "connected".
        #: None, for a radio that associates by itself, makes the first second tell them either way.
        self.told = {
            n: None if radio.spec.standard.access.associates and not radio.installed else False
            for n, radio in enumerate(radios)
            if radio.carrier in notified and not radio.spec.hub
        }
        links.changed.update(self.told)

    def notices(self, radios: Sequence[Radio]) -> Iterator[Notice]:
        """A notice for each change since the last call."""
        for number in sorted(self.links.changed & self.told.keys()):
            connected, radio = bool(self.links.connected[number]), radios[number]
            if connected != self.told[number]:
                self.told[number] = connected
                yield Notice(CONNECTED if connected else DISCONNECTED, radio.carrier, radio.name)
        self.links.changed.clear()
