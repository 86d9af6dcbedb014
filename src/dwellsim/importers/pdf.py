"""Makes a backdrop to scale of a page of a PDF, through pypdfium2."""

import io
import re
from collections import Counter
from pathlib import Path

import pypdfium2

from dwellsim.core.errors import InputError, counted
from dwellsim.core.options import Option, spelled
from dwellsim.core.textfiles.text import opened
from dwellsim.importers.plans.backdrops import (
    MOST_PIXELS,
    TRACE_IT,
    Backdrop,
    add_backdrops,
    backdrop_scenario,
    size_in_words,
)
from dwellsim.importers.plans.draft import PlanDraft
from dwellsim.importers.plans.dxf_or_pdf_result import ConvertedDrawing
from dwellsim.options.drawings import SCALE, DrawingOptions, ratio_of

_CM_A_POINT = 2.54 / 72
_MOST_DPI = 250
_USUAL_RATIO = 100
#: Other ratios on a plan are slopes, mixtures or times, unless the word for a scale is before them.
_RATIOS = (20, 25, 50, 75, 100, 125, 150, 200, 250, 300, 400, 500, 1000)
_SCALE_WORD = re.compile(r"(scal[ea]|stab|\bm|chelle|esc|schaal|skala|mål\w*)\W*$", re.I)
_LARGEST_CM = 500_000


def convert_pdf(file: Path, stem: str, options: DrawingOptions) -> ConvertedDrawing:
    """Make a backdrop of a page. `stem` starts the name of its file."""
    number = options.page or 1
    with opened(file) as stream:
        try:
            document = pypdfium2.PdfDocument(stream)
            try:
                if number > (pages := len(document)):
                    raise InputError.at(Option.PAGE, f"{file.name} has {counted(pages, 'page')}.")
                png, points, text = _read(document[number - 1])
            finally:
                document.close()
        except pypdfium2.PdfiumError as error:
            raise InputError.at(str(file), _cause(error)) from None
    ratio, why = (options.ratio(), "as given.") if options.scale else _printed_scale(text)
    size = points * _CM_A_POINT * ratio
    if not 1 <= min(size.real, size.imag) <= max(size.real, size.imag) <= _LARGEST_CM:
        message = f"at 1:{ratio:g}, this page is not the size of any building."
        raise InputError.at(str(file), f"{message} Give its scale ({Option.SCALE}).")
    notes = [
        f"Page {number} of {pages} is a backdrop of {size_in_words(size)}. {TRACE_IT}",
        spelled(f"Its scale is 1:{ratio:g}, {why}"),
        "A page that was shrunk to fit its paper is not to scale, so check a known length.",
    ]
    draft = PlanDraft()
    files = add_backdrops([Backdrop(png, 0, size)], stem, draft)
    text = backdrop_scenario(file, draft, notes)
    return ConvertedDrawing(text, files, notes, pages=pages, scale=f"1:{ratio:g}")


def _read(page: pypdfium2.PdfPage) -> tuple[bytes, complex, str]:
    """The page's picture, its size in points, and its text."""
    width, height = page.get_size()
    zoom = min(_MOST_DPI / 72, (MOST_PIXELS - 1) / max(width, height))
    stream = io.BytesIO()
    # In grey, even a noisy scan stays within the size of file that the studio takes.
    page.render(scale=zoom, grayscale=True).to_pil().save(stream, "PNG")
    return stream.getvalue(), complex(width, height), page.get_textpage().get_text_bounded()


def _cause(error: pypdfium2.PdfiumError) -> str:
    if re.search("password|security", str(error), re.I):
        return "this PDF is locked with a password. Open it, and save or print a copy with none."
    return "this is damaged, or is no PDF file. Save it again as PDF."


def _printed_scale(text: str) -> tuple[float, str]:
    """The scale that the page gives most often, and the end of a sentence on why it is taken."""
    counts: Counter[float] = Counter()
    for found in SCALE.finditer(text):
        named = bool(_SCALE_WORD.search(text[max(found.start() - 20, 0) : found.start()]))
        if (ratio := ratio_of(found)) and (named or ratio in _RATIOS or not found[1]):
            counts[ratio] += 1 + named
    advice = f"Give the plan's own ({Option.SCALE.set_to('1:N')})."
    if not counts:
        return _USUAL_RATIO, f"which is a guess: none is printed on the page. {advice}"
    # Of several, a floor plan's is nearer to 1:100 than that of a detail or of the site.
    ratio, *others = sorted(counts, key=lambda each: (not 40 < each <= 200, -counts[each]))
    also = ", ".join(f"1:{other:g}" for other in others[:5])
    doubt = f" This is doubtful, since it also has {also}. {advice}" if others else ""
    return ratio, f"as printed on the page.{doubt}"
