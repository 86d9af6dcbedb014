"""The figures by which two runs are compared at a glance."""

from collections.abc import Iterator

from dwellsim.runs import Run

_MOST_OF_A_KIND = 20


def figures(run: Run) -> dict[str, float]:
    return {label: value for label, value in _figures(run) if value is not None}


def _figures(run: Run) -> Iterator[tuple[str, float | None]]:
    summary = run.summary

    def entries(key: str) -> list[tuple[str, dict[str, float]]]:
        return list(summary.get(key, {}).items())[:_MOST_OF_A_KIND]

    yield "Readings", summary.get("readings") or None
    for name, person in entries("people"):
        yield f"{name}: metres walked", person.get("walked_m")  # a real log does not say
    for name, crowd in entries("crowds"):
        yield f"{name}: people", crowd["count"]
        yield f"{name}: left", crowd["left"] or None
        yield f"{name}: overcome", crowd["overcome"] or None
        yield f"{name}: last out (s)", crowd["last_out_s"]
    for name, radio in entries("radios"):
        if radio["sent"]:
            yield f"{name}: packets sent", radio["sent"]
            yield f"{name}: delivered (%)", 100 * radio["received"] / radio["sent"]
            yield f"{name}: mean delay (ms)", radio["mean_delay_ms"]
        yield f"{name}: disconnections", None if radio["hub"] else radio["disconnections"]
    for name, verdict in entries("expectations"):
        yield f"{name}: misses", verdict["missed"]
    if fleet := summary.get("fleet"):
        yield "Things", fleet["things"]
        for event, count in fleet["events"].items():
            yield f"{event.capitalize()}s", count or None
    for table in ("activities", "incidents", "signals"):
        yield table.capitalize(), summary.get("rows", {}).get(table) or None
