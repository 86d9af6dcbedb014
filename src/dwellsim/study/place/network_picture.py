"""Draws a proposed network: its signal, its radios, and what misses the target."""

from typing import Any

from matplotlib.figure import Figure

from dwellsim.core.charts import dot_key
from dwellsim.export.plan_picture import plan_figure
from dwellsim.radio.coverage import strongest
from dwellsim.space.footprints import middle
from dwellsim.study.place.networks import NetworkProposal
from dwellsim.study.place.pictures import MOST_LABELS, NEW, OLD, mark_device
from dwellsim.world.overlays import paint_signal

_FAULT = "#c1121f"


def network_figure(proposal: NetworkProposal) -> Figure:
    task, scenario, result = proposal.task, proposal.scenario, proposal.worst
    site, band = scenario.site, task.standard.band()
    hubs, routers = task.entries(proposal.new)
    figure, floors = plan_figure(scenario, compact=True, building_only=True)
    power = {name: scenario.spec.radios[name].power_dbm for name in (*hubs, *routers)}
    power |= {radio.name: radio.spec.power_dbm for radio in task.own.kept_hubs + task.own.devices}
    sources = [(spot, power[name], band) for name in result.serving if (spot := site.radios[name])]
    uncovered = result.uncovered(task.target.share).any(axis=0)
    layout, cut_off = scenario.plan.layout, result.cut_off().any(axis=0)
    faults = [
        site.spot_on(middle(layout, layout.rooms[room]))
        for room, missed in zip(result.rooms, uncovered, strict=True)
        if missed
    ]
    others: list[tuple[str, str, str, float, list[Any]]] = [
        ("device", ".", "#333333", 5, [radio.spot for radio in task.own.devices]),
        ("stays", "D", OLD, 7, [radio.spot for radio in task.own.kept_hubs]),
        ("misses the target", "X", _FAULT, 9, faults),
    ]
    others[-1][-1].extend(
        site.radios[name] for name, lost in zip(result.devices, cut_off, strict=True) if lost
    )
    for floor, axes in floors.items():
        paint_signal(axes, strongest(scenario.plan, task.setup, sources, floor), task.threshold_dbm)
        for _, marker, colour, size, spots in others:
            x, y = ([spot[n] for spot in spots if spot.floor == floor] for n in (1, 2))
            axes.plot(x, y, marker, color=colour, markersize=size, zorder=4)
        here = {n: e for n, e in (hubs | routers).items() if e.get("floor", 0) == floor}
        for name, entry in here.items():
            label, at = name if len(here) <= MOST_LABELS else "", entry["at"]
            mark_device(axes, at[0], at[1], label, entry, "D" if name in hubs else "o")
    keys = [dot_key("D", NEW, f"new {task.standard.hub_noun}")] * bool(hubs)
    keys += [dot_key("o", NEW, "new router")] * bool(routers)
    keys += [dot_key(marker, colour, label) for label, marker, colour, _, spots in others if spots]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    return figure
