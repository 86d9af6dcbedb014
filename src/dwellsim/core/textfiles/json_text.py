"""Reads JSON, and explains what is wrong with it."""

import json
from typing import Any

from dwellsim.core.errors import InputError, SourceLocation


def parse_json(text: str, file: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise json_fault(error, file) from None
    except (RecursionError, ValueError):
        raise InputError.at(file, "this JSON is nested too deeply, or has a huge number.") from None


def json_fault(error: json.JSONDecodeError, file: str) -> InputError:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not before and not after:
        return InputError.at(file, "this file is empty.")
    message = f"this is not valid JSON: {error.msg[0].lower()}{error.msg[1:]}."
    if before.endswith(",") and after.startswith(("}", "]")):
        message += " Remove the comma before this bracket."
    elif after.startswith(("//", "/*", "#", "```")):
        message += " JSON takes no comments."
    elif before.endswith(",") and before[-2:-1].isdigit() and after[:1].isdigit():
        message += " Write decimals with a point."
    return InputError.at(SourceLocation(file, error.lineno, error.colno), message)


def is_json(text: str, file: str) -> bool:
    """Whether the text is meant to be JSON, going by the file's name or its first character."""
    return file.casefold().endswith(".json") or text.lstrip().startswith("{")
