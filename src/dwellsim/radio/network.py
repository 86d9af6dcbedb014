"""The model of all radios: it hands packets to the medium, and passes on those that arrive."""

from bisect import bisect_left
from collections.abc import Collection, Hashable, Iterable, Iterator
from heapq import heappop, heappush
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import DAY, SECOND, Population, Port, Stream
from dwellsim.messages import Reading
from dwellsim.messages.home import Switch
from dwellsim.messages.movement import Movement
from dwellsim.messages.radio import (
    ARRIVED,
    HANDLING_TIME,
    ROUTED,
    LinkState,
    Medium,
    Packet,
    RadioChanges,
    RadioSummary,
)
from dwellsim.messages.records import Records, joined
from dwellsim.messages.rows import NOTHING, Interval, Rows, interval_rows, taken
from dwellsim.radio.carrier_notices import CarrierNotifier
from dwellsim.radio.checks import CheckedRadios
from dwellsim.radio.in_flight import ReadingsInFlight
from dwellsim.radio.link_recorder import LinkRecorder
from dwellsim.radio.lorawan_medium import LorawanMedium
from dwellsim.radio.medium import BuiltInMedium
from dwellsim.radio.packet_recorder import ENTRY, TRAFFIC, PacketRecorder, new_entry, periodic
from dwellsim.radio.resending import Resender
from dwellsim.radio.surroundings import RadioSurroundings
from dwellsim.space.site import Site
from dwellsim.world.live_readings import ReadingSource
from dwellsim.world.outages import Outages

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag, Outputs

_ROWS_AT_ONCE, _ROWS_HELD = 100_000, 2_000


class RadioNetwork(Population):
    """The model of all radios.

    It simulates traffic in batches, and in 1 ms steps while another model waits for a packet.

    `delivered` carries each Reading from `readings` when it has arrived, which is at once if its
    sensor has no radio. `arrivals` does the same for each Packet. The carriers in `notified` are
    told at the end of each second if they have been connected or disconnected. An `outside` medium
    carries the standards that it knows, in place of ours.
    """

    def __init__(
        self,
        name: str,
        checked: CheckedRadios,
        notified: Collection[str],
        outside: Medium | None,
        seed: int,
        site: Site,
    ) -> None:
        super().__init__(name)
        self.movement = self.input_port("movement", self._store_movement)
        self.switches = self.input_port("switches", self._store_switch)
        self.readings, self.delivered = self.input_port("readings"), self.output_port("delivered")
        self.packets, self.arrivals = self.input_port("packets"), self.output_port("arrivals")
        self.damage, self.notices = self.input_port("damage"), self.output_port("notices")
        #: In place of `arrivals`, for each sender that is to be woken only by its own packets.
        self.own_arrivals: dict[Hashable, Port] = {}
        #: It is used only if the layer sets `reports_links`.
        self.link_states, self.reports_links = self.output_port("link states"), False
        radios = checked.radios
        names = [radio.name for radio in radios]
        self.checked, self.outside = checked, outside
        #: The building's sensors, if any of them has a radio.
        self.source: ReadingSource | None = None
        self.copyable = outside is None
        self.number = {name: number for number, name in enumerate(names)}
        #: For each radio, whether the built-in medium carries its frames.
        self.ours = np.array([not (outside and r.spec.standard.carried_outside()) for r in radios])
        self.medium = BuiltInMedium(checked, self.ours, seed)
        self.lorawan = LorawanMedium.if_needed(checked, seed)
        self.surroundings = RadioSurroundings(checked, site)
        self.outages = Outages(radios, seed, site.calendar)
        self.link_recorder = LinkRecorder(checked)
        self.packet_recorder = PacketRecorder(
            names, np.array([radio.spec.standard.payload_bytes for radio in radios])
        )
        self.in_flight = ReadingsInFlight(checked.of_sensors())
        self.by_radio = {name: radio.installed for radio in radios for name in radio.sensors}
        sending = [(n, radio.spec.send) for n, radio in enumerate(radios) if radio.spec.send]
        self.streams = [Stream(seed, names[n], "traffic") for n, _ in sending]
        self.traffic = np.array([(n, send.every, send.size, 0) for n, send in sending], TRAFFIC)
        self.traffic["key"] = [stream.key for stream in self.streams]

        self.notifier = CarrierNotifier(radios, notified, self.link_recorder)
        self.stride = self._stride()
        self.reached = self.horizon = 0
        self.close_at = _ROWS_HELD
        #: What other models wait for: first without an item number, and then by that number.
        self.new_packets: list[tuple[int, Packet]] = []
        self.expected: dict[tuple[str, int], Reading] = {}
        self.awaited: dict[int, tuple[Port, Any]] = {}
        self.packets_taken = 0
        self.resender = Resender(radios)
        #: The awaited readings that the resender holds, by item number.
        self.queued: dict[int, tuple[Port, Any]] = {}
        #: (time, serial, port, value) of what is to be sent on.
        self.due: list[tuple[int, int, Port, Any]] = []
        self.serial = 0

    def attach(self, source: ReadingSource) -> None:
        self.source, self.stride = source, min(self.stride, source.stride)

    def _stride(self) -> int:
        """The length of a batch, in which about _ROWS_AT_ONCE rows are made."""
        settings = self.checked.setup.radios
        frames = self.packet_recorder.payloads[self.traffic["station"]]
        rate = (np.ceil(self.traffic["size"] / frames) / self.traffic["every"]).sum()
        rate += (len(settings) / settings["scan"][settings["scan"] > 0]).sum() + self.outages.rate()
        rate += len(settings) / (10 * SECOND)  # links that come and go
        # An outside medium is slow, and a run should not seem to hang.
        return max(
            1, int(min(DAY, (_ROWS_AT_ONCE / 100 if self.outside else _ROWS_AT_ONCE) / rate))
        )

    def time_advance(self) -> int:
        return min(self.horizon, self.due[0][0] if self.due else self.horizon) - self.now

    def output(self) -> "Outputs":
        now = self.now
        return [(port, value) for time, _, port, value in sorted(self.due) if time == now]

    def internal(self) -> None:
        now = self.now
        while self.due and self.due[0][0] == now:
            heappop(self.due)
        if now == self.horizon:
            self._advance()
            self.horizon = self._next_look() if self._is_awaiting() else now + self.stride
            self.horizon = min(self.horizon, self.resender.next_time() + HANDLING_TIME)
            if self.notifier.told:
                if now % SECOND == SECOND - 1:
                    for notice in self.notifier.notices(self.checked.radios):
                        self._send_at(now, self.notices, notice)
                self.horizon = min(self.horizon, (now + 1) // SECOND * SECOND + SECOND - 1)
            if self.packet_recorder.count + self.link_recorder.rows_held >= self.close_at:
                self._close()
                self.close_at = _ROWS_HELD + 2 * self.packet_recorder.count

    def _store_movement(self, now: int, movement: Movement) -> None:
        self.surroundings.move(now, movement)
        if self.surroundings.piling_up():
            self.catch_up()

    def _store_switch(self, now: int, switch: Switch) -> None:
        self.surroundings.switch(now, switch)
        if self.surroundings.piling_up():
            self.catch_up()

    def external(self, elapsed: int, bag: "Bag") -> None:
        now = self.now
        for (device,) in bag.get(self.damage, ()):
            if device in self.number:
                self.outages.damage(self.number[device], now)
        for reading in bag.get(self.readings, ()):
            if self.by_radio.get(reading.sensor, FOREVER) <= now:
                self.expected[reading.sensor, reading.seq] = reading
            else:
                self._send_at(now, self.delivered, reading)
        for packet in bag.get(self.packets, ()):
            self.new_packets.append((now, packet))
        if self._is_awaiting():
            self.horizon = min(self.horizon, now + HANDLING_TIME)

    def redraw(self) -> bool:
        self.medium.redraw()
        if self.lorawan:
            self.lorawan.redraw()
        self.outages.redraw(self.now)
        self.traffic["key"] = [stream.key for stream in self.streams]
        return False

    def catch_up(self) -> None:
        self._advance()
        self._close()

    def finish(self, end: int) -> None:
        """What is still under way counts as not received."""
        self._close(end)
        self._hand_over_incidents(self.going_on(end))

    def going_on(self, end: int) -> list[Interval]:
        """The outages and flat batteries that there are now, as if they ended at `end`."""
        return [*self.outages.going_on(end), *self.link_recorder.flat_until(end)]

    def summary(self) -> dict[str, RadioSummary]:
        return self.link_recorder.summary(
            self.packet_recorder.counts, self.charge_left(self.reached)
        )

    def gives_coverage(self, end: int) -> NDArray[np.bool_]:
        """For each radio, whether it is fixed, works at the end, and takes stations' packets."""
        off = {interval.subject for interval in self.going_on(end)}
        usable = [
            radio.spot is not None and radio.installed <= end and radio.name not in off
            for radio in self.checked.radios
        ]
        state = self.medium.state
        relays = self.checked.setup.radios["hub"] | self.medium.healer.could_relay(state)
        serves: NDArray[np.bool_] = relays & np.array(usable) & (state.radios["off"] == 0)
        return serves

    def charge_left(self, now: int) -> NDArray[np.float64]:
        """The share of each battery that is left, or NaN for a radio that has none."""
        left = self.medium.charge_left(now)
        if self.lorawan:
            left = np.where(self.lorawan.carries, self.lorawan.network.charge_left(now), left)
        return left

    def _next_look(self) -> int:
        """When to look again for what is awaited. Some packets wait for seconds or minutes."""
        if self.new_packets or self.expected:
            return self.now + HANDLING_TIME
        if self.lorawan:
            entries = self.packet_recorder.entries
            waiting = entries["station"][(entries["frames"] > 0) & (entries["item"] != NOTHING)]
            if self.lorawan.carries[waiting].all():
                return self.lorawan.quiet_until(self.now)
        elif not self.outside and (poll := self.medium.asleep_until()) > self.now:
            return min(poll, self.now + self.stride) + HANDLING_TIME
        return self.now + HANDLING_TIME

    def _is_awaiting(self) -> bool:
        return bool(self.new_packets or self.expected or self.awaited)

    def _send_at(self, time: int, port: Port, value: object) -> None:
        self.serial += 1
        heappush(self.due, (time, self.serial, port, value))

    def _advance(self) -> None:
        since, until = self.reached, self.now
        if until == since:
            return
        self.reached = until
        batches = [periodic(self.traffic, since, until), *self._reading_entries()]
        if self.new_packets:
            batches.append(self._packet_entries())
        batches += self._released()
        offers = self.packet_recorder.enter(batches)
        ended: list[Interval] = []
        changes = RadioChanges(
            *self.surroundings.advance(since, until), self.outages.advance(until, ended)
        )
        self._hand_over_incidents(ended)
        of_lorawan = []
        if self.lorawan:
            own = self.lorawan.carries[offers["station"]]
            of_lorawan.append(self.lorawan.advance(until, offers.compress(own), changes))
            offers = offers.compress(~own)
        if self.outside:
            ours = self.ours[offers["station"]]
            reports = self.medium.advance(until, offers.compress(ours), changes)
            routes = reports.compress(reports["kind"] == ROUTED)
            theirs = self.outside.advance(until, offers.compress(~ours), changes, routes)
            reports = joined([reports, theirs])
        else:
            reports = self.medium.advance(until, offers, changes)
        reports = joined([reports, *of_lorawan]) if of_lorawan else reports
        if len(reports):
            self._take_reports(reports)

    def _take_reports(self, reports: Records) -> None:
        self.link_recorder.take(reports)
        if len(settled := self.packet_recorder.settle(reports)):
            settled = self._set_aside(settled, self.resender.final(settled))
            if len(readings := settled.compress(settled["item"] >= 0)):
                self.in_flight.settle(readings)
            self._deliver(settled)

    def _carried_readings(self) -> Iterator[Rows]:
        """The source's readings that go by radio. Its other rows go straight to the writer."""
        for rows in self.source.advance(self.now) if self.source else ():
            if rows.table != "readings":
                self.hand_over(rows)
                continue
            columns: Any = rows.columns
            codes, names = columns["sensor"]
            since = np.array([self.by_radio.get(name, FOREVER) for name in names])
            carried = since[codes] <= columns["time"]
            count = np.count_nonzero(carried)
            if count < len(carried):
                self.hand_over(taken(rows, ~carried))
            if count:
                yield taken(rows, carried) if count < len(carried) else rows

    def _reading_entries(self) -> Iterable[Records]:
        for rows in self._carried_readings():
            entries, first = self.in_flight.take(rows, self.packet_recorder)
            columns: Any = rows.columns
            if self.expected:
                codes, names = columns["sensor"]
                keys = zip(codes[first].tolist(), columns["seq"][first].tolist(), strict=True)
                for item, (code, seq) in zip(entries["item"].tolist(), keys, strict=True):
                    if reading := self.expected.pop((names[code], seq), None):
                        self.awaited[item] = self.delivered, reading
            yield self._set_aside(entries, self.resender.hold(entries))
        if self.expected:  # what was not among them will never come
            self.expected = {key: r for key, r in self.expected.items() if r.time >= self.now}

    def _packet_entries(self) -> Records:
        """Entries for other models' packets. Their item numbers count down from below NOTHING."""
        count, entries = bisect_left(self.new_packets, (self.now,)), []
        for time, packet in self.new_packets[:count]:
            self.packets_taken += 1
            item, station = -1 - self.packets_taken, self.number[packet.radio]
            label = self.packet_recorder.label(packet.label)
            entries.append(new_entry(time, station, packet.size, label, item, packet.upward))
            self.awaited[item] = self.own_arrivals.get(packet.sender, self.arrivals), packet
        del self.new_packets[:count]
        return np.array(entries, ENTRY)

    def _released(self) -> Iterable[Records]:
        for entry in self.resender.release(self.now):
            item = int(entry["item"][0])
            self.awaited[item] = self.queued.pop(item)
            yield entry

    def _set_aside(self, before: Records, after: Records) -> Records:
        """Stop waiting for the entries that the resender has kept, until it sends them.

        Each of them was awaited, since the layer asks for all readings of sensors that resend.
        """
        if len(after) < len(before):
            for item in np.setdiff1d(before["item"], after["item"]).tolist():
                self.queued[item] = self.awaited.pop(item)
        return after

    def _deliver(self, settled: Records) -> None:
        if self.awaited:
            columns = ["item", "outcome", "received", "station", "rssi"]
            values = zip(*[settled[name].tolist() for name in columns], strict=True)
            for item, outcome, received, station, rssi in values:
                if (awaited := self.awaited.pop(item, None)) and outcome == ARRIVED:
                    if self.reports_links and awaited[0] is self.delivered:
                        charge = float(self.charge_left(received)[station])
                        link = LinkState(awaited[1].sensor, rssi, charge)
                        self._send_at(received, self.link_states, link)
                    self._send_at(received, *awaited)

    def _close(self, end: int | None = None) -> None:
        batches: list[Rows | None] = [
            self.packet_recorder.close(self.reached, end is not None),
            *self.link_recorder.rows(),
        ]
        for rows in (*batches, *self.in_flight.close(self.reached, end is not None)):
            if rows:
                self.hand_over(rows)

    def _hand_over_incidents(self, intervals: list[Interval]) -> None:
        if intervals:
            self.hand_over(interval_rows("incidents", intervals))
