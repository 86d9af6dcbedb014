"""Says what a file is likely to be, if it is in a format that is not read."""

import re

from dwellsim.runs.logs.lines import is_text

_UNPACK = "Unpack it, and give the files or their folder."
_SAVE = "Save its table as CSV in UTF-8."
#: What each format starts with, and what to say of it.
_SIGNS = {
    r"PK\x03\x04(?s:.*)(xl/|\[Content_Types\]|opendocument)": f"a spreadsheet. {_SAVE}",
    r"PK\x03\x04": f"a zip archive. {_UNPACK}",
    r"BZh\d1AY|\ufffd7zXZ|7z\ufffd\ufffd|Rar!\x1a": f"an archive that is not gzip. {_UNPACK}",
    r"(?s:[^\n]{90,100}.{0,170}ustar)": f"a tar archive. {_UNPACK}",
    r"MATLAB \d": "a MATLAB file, as Kasteren's data sets come. Write each structure out as text, "
    "with the columns start, end and id.",
    r"SQLite format": "a database. In Home Assistant, use Download data on the History page.",
    r"PAR1\x15": f"a Parquet file. {_SAVE}",
    r"\s*<(!DOCTYPE html|html)": "a web page. Download the raw file.",
    r'\s*[\[{][\s\[{]*"': f"JSON, in which no log is read. {_SAVE}",
    r"version https://git-lfs": "a Git LFS pointer. Fetch the file itself with git lfs pull.",
    r"[A-Za-z][^,\n]*,\d+/\d+/\d{4},\d+:\d\d:\d\d,\d+:\d\d:\d\d\n\d+(,\d+)*\n": "MIT's own form, "
    "with five lines for each activity. Give the version that is converted for CASAS's tools.",
}
#: In UTF-16 and UTF-32, a plain character is padded with zero bytes.
_PADDED = re.compile(r"[\0\ufffd]{0,6}(?:[\t\n\r -~]\0{1,3}){4}")
_TEXT_NAME = re.compile(r"\.(txt|csv|tsv|log)(\.gz)?$", re.IGNORECASE)


def is_in_other_encoding(start: str, name: str) -> bool:
    """Whether a file is text that is not UTF-8, unlike a picture or an archive."""
    if name.casefold() == "desktop.ini":  # Windows writes it, in UTF-16
        return False
    return not is_text(start) and bool(_PADDED.match(start) or _TEXT_NAME.search(name))


def likely_format(start: str) -> str | None:
    """The message for a file that starts like this, if it is of a known format that is no log."""
    for sign, message in _SIGNS.items():
        if re.match(sign, start[:5_000], re.IGNORECASE) and ("ustar" not in sign or "\0" in start):
            return f"this looks like {message}"
    if not is_text(start):
        return "this is not UTF-8 text. Unpack it, or save it as CSV in UTF-8."
    return None
