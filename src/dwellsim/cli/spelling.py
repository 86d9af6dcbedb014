"""How the terminal spells an option: as its flag."""

from dwellsim.core.options import Mention, replace_marks, unquoted

#: The flags that are not just the option's name with hyphens.
_FLAGS = {
    "as_json": "--json",
    "cosim_timeout_s": "--cosim-timeout",
    "duration": "--for",
    "end": "--to",
    "layers": "--layer",
    "link": "--mqtt",
    "lockstep_timeout_s": "--lockstep-timeout",
    "plugins": "--plugin",
    "range_m": "--range",
    "settings": "--set",
    "source": "--from",
    "start": "--from",
    "url": "--mqtt",
    "version": "--mqtt-version",
}


def flag_of(field: str) -> str:
    return _FLAGS.get(field, f"--{field.replace('_', '-')}")


def for_terminal(text: str) -> str:
    return replace_marks(text, _as_flag)


def _as_flag(mention: Mention) -> str:
    field, key, value = mention
    flag = flag_of(field)
    if key:
        return f"{flag} {unquoted(key)}" + (f"={unquoted(value)}" if value else "")
    if value == "False":
        return flag.replace("--", "--no-")
    return f"{flag} {unquoted(value)}" if value else flag
