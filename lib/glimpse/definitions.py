"""What a recipe is, as text that is the same on every machine and in every version of Python.

The cache's `fingerprint` hashes loaded bytecode and data, so it cannot be shipped. This reads settings and source.
"""

import ast
import dataclasses
import hashlib
import inspect
import sys
from collections.abc import Container, Iterator
from functools import cache
from typing import Any


def settings_of(value: Any) -> str:
    """Like `repr`, but with each function by its full name."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = (f"{field.name}={settings_of(getattr(value, field.name))}" for field in dataclasses.fields(value))
        return f"{settings_of(type(value)).rpartition('.')[2]}({', '.join(fields)})"
    if inspect.isfunction(value) or inspect.isclass(value):
        return f"{value.__module__}.{value.__qualname__}"
    return repr(value)


def source_digest(values: list[Any], modules: Container[str]) -> str:
    """A hash of the definitions in `modules` that the values' classes and functions lead to, less their comments."""
    pending, found = [place for value in values for place in _homes(value)], {}
    read = cache(lambda module: _definitions(module, inspect.getsource(sys.modules[module])))
    while pending:
        module, name = place = pending.pop()
        if place not in found and module in modules and name in read(module):
            text, uses = read(module)[name]
            found[place] = text + _as_loaded(getattr(sys.modules[module], name))
            pending += uses
    return hashlib.sha256("".join(sorted(found.values())).encode()).hexdigest()[:16]


def _as_loaded(value: Any) -> str:
    """What a notebook may have put in a definition's place: another number, or a function or method of its own."""
    if isinstance(value, int | float):
        return repr(value)
    members = vars(value).values() if inspect.isclass(value) else ()
    return "replaced" * any(getattr(it, "__module__", None) == "__main__" for it in (value, *members))


def _homes(value: Any) -> Iterator[tuple[str, str]]:
    defined = value if inspect.isfunction(value) else type(value)
    yield defined.__module__, defined.__qualname__
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield from _homes(getattr(value, field.name))


@cache
def _definitions(module: str, source: str) -> dict[str, tuple[str, list[tuple[str, str]]]]:
    """Each of a module's names, with the text that defines it and the names that this uses."""
    definitions: dict[str, tuple[str, list[tuple[str, str]]]] = {}
    for node in ast.parse(source).body:
        uses = [(module, used.id) for used in ast.walk(node) if isinstance(used, ast.Name)]
        match node:
            case ast.ImportFrom(module=str(home), names=names):
                definitions |= {name.asname or name.name: ("", [(home, name.name)]) for name in names}
            case (
                ast.FunctionDef(name)
                | ast.ClassDef(name)
                | ast.Assign([ast.Name(name)])
                | ast.AnnAssign(ast.Name(name))
            ):
                definitions[name] = _text(node), uses
    return definitions


def _text(node: Any) -> str:
    """Unlike `ast.dump`, it leaves out docstrings, and the empty fields that later versions of Python add."""
    match node:
        case ast.Expr(ast.Constant(str())) | ast.Constant(""):  # Python 3.12 puts empty strings into f-strings
            return ""
        case ast.Constant(value):
            return f"{value!r} "
        case ast.AST():
            fields = (f"{name}={_text(value)}" for name, value in ast.iter_fields(node) if value)
            return f"{type(node).__name__}({' '.join(fields)})"
        case list():
            return "".join(map(_text, node))
    return f"{node} "
