"""Rules for the source as a whole: on import cycles, private names, docstrings and classes."""

import ast
import graphlib
import importlib
from collections import Counter
from pathlib import Path

import grimp
import pytest

import dwellsim
from dwellsim.core.garbage import collector_paused

ROOT = Path(dwellsim.__file__).parent
#: Names with an underscore that Python's and IPython's manuals document, and Numba's `_nrt`.
ALLOWED = {
    *("_asdict", "_field_defaults", "_fields", "_make", "_replace"),
    *("_exit", "_generate_next_value_", "_missing_", "_repr_html_", "_repr_svg_", "_nrt"),
}


@pytest.fixture(scope="module")
def trees():
    """The syntax tree of each module."""
    paths = {file: file.relative_to(ROOT.parent).with_suffix("") for file in ROOT.rglob("*.py")}
    with collector_paused():
        return {
            ".".join(path.parts).removesuffix(".__init__"): ast.parse(file.read_bytes())
            for file, path in paths.items()
        }


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in {"_", *ALLOWED}


def test_no_module_outside_the_kernel_is_in_an_import_cycle():
    """Imports inside functions and for type checking count. The top's lazy names do not."""
    graph = grimp.build_graph("dwellsim", cache_dir=None)
    graph.squash_module("dwellsim.devs")
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    imports["dwellsim"] = set()
    imports["dwellsim.devs"].discard("dwellsim.devs")
    graphlib.TopologicalSorter(imports).prepare()  # raises an error that lists a cycle


def defined_in(tree):
    """The names of functions, and of attributes that are set on `self` or in a class's body."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif is_on_self(node) and isinstance(node.ctx, ast.Store):
            yield node.attr


def is_on_self(node):
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"


def used_in(tree):
    """Attributes, keywords, imports from libraries, and names given to `getattr` and its kin."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.keyword):
            yield node.arg or ""
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                yield from f"{getattr(node, 'module', '')}.{alias.name}".split(".")
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "").endswith("attr"):
            yield from (str(arg.value) for arg in node.args[1:2] if isinstance(arg, ast.Constant))


def test_each_private_name_that_a_package_uses_is_its_own_or_the_kernels(trees):
    def package(module):
        return module.split(".")[:2]

    def owners(module):
        return [each for each in trees if package(each) in (package(module), ["dwellsim", "devs"])]

    defined = {module: set(defined_in(tree)) for module, tree in trees.items()}
    foreign = [
        (module, name)
        for module, tree in trees.items()
        for name in filter(is_private, set(used_in(tree)))
        if not any(name in defined[each] for each in owners(module))
    ]
    assert not foreign


def test_no_class_overrides_a_private_name_of_a_librarys_class(trees):
    overridden = []
    for module, tree in trees.items():
        subclasses = [node for node in tree.body if isinstance(node, ast.ClassDef) and node.bases]
        for node in subclasses:
            if names := set(filter(is_private, defined_in(node))):
                bases = getattr(importlib.import_module(module), node.name).__mro__
                theirs = [base for base in bases if not base.__module__.startswith("dwellsim")]
                overridden += [(node.name, n) for n in names for b in theirs if n in vars(b)]
    assert not overridden


def classes(trees):
    for module, tree in trees.items():
        yield from ((module, node) for node in tree.body if isinstance(node, ast.ClassDef))


def test_every_module_and_public_class_has_a_docstring(trees):
    public = [
        (f"{module}.{node.name}", node) for module, node in classes(trees) if node.name[0] != "_"
    ]
    assert not [name for name, node in (*trees.items(), *public) if not ast.get_docstring(node)]


def test_no_two_classes_have_the_same_name(trees):
    names = Counter(node.name for _, node in classes(trees))
    assert not [name for name, count in names.items() if count > 1]
