"""Writes a generated scenario as YAML that reads as if it were written by hand."""

from typing import Any

from dwellsim.core.textfiles.yaml_writing import YamlEntry, yaml_text


def home_text(data: dict[str, Any]) -> str:
    """A line for each room, object and sensor, and a gap before each section."""
    plan = {part: _on_lines(entries) for part, entries in data["plan"].items()}
    people = {name: _on_lines(entry) for name, entry in data["people"].items()}
    sections = {"plan": plan, "people": people}
    sections |= {
        key: _on_lines(data[key]) for key in ("climate", "sensors", "actuators") if key in data
    }
    head = {key: value for key, value in data.items() if key not in sections}
    parts = [head, *({key: sections[key]} for key in data if key in sections)]
    return "\n".join(map(yaml_text, parts))


def _on_lines(entries: dict[str, Any]) -> dict[str, Any]:
    def line(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(line, value))
        return YamlEntry(value) if isinstance(value, dict) else value

    return {name: line(value) for name, value in entries.items()}
