"""Fills in the package's HTML templates."""

import jinja2


def render(template: str, **values: object) -> str:
    """`template` is a path inside the package. All values are escaped."""
    loader = jinja2.PackageLoader("dwellsim", "")
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    return pages.get_template(template).render(values)
