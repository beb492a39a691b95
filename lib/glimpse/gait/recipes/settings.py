"""A recipe as plain data, to be shown, stored and compared."""

import dataclasses
import inspect
from typing import Any

LIBRARY, OWN = "glimpse's ", "your own "  # before the name of a function or a class


def as_data(value: Any, name: str = "") -> dict[str, object]:
    """Every setting within a value, by its path: {"schedule.steps": 1000, "loss": "glimpse's triplet_loss", ...}."""
    if value is None:
        return {}
    if isinstance(value, bool | int | float | str):
        return {name: value}
    data: dict[str, object] = {}
    if isinstance(value, tuple | list):
        parts = {str(place): item for place, item in enumerate(value)}
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        parts = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        if _named(type(value)).startswith(OWN):
            data[name or "kind"] = _named(type(value))
    else:
        data[name] = _named(getattr(value, "func", value))
        parts = _arguments(value)
    for part, item in parts.items():
        data |= as_data(item, f"{name}.{part}" if name else part)
    return data


def _named(code: Any) -> str:
    """A wrapper may carry the name of a function of ours, so a function is known by the module that it runs in."""
    code = code if inspect.isroutine(code) or inspect.isclass(code) else type(code)
    module = getattr(code, "__globals__", {}).get("__name__") or code.__module__
    return (LIBRARY if str(module).startswith("glimpse.") else OWN) + str(code.__name__)


def _arguments(code: Any) -> dict[str, object]:
    """What a function or a `partial` has been given, and its defaults for the rest."""
    try:
        parameters = inspect.signature(code).parameters.values()
    except (TypeError, ValueError):  # not callable, or built in
        return {}
    defaults = {it.name: it.default for it in parameters if it.default is not it.empty}
    return {"args": getattr(code, "args", None), **defaults, **getattr(code, "keywords", {})}
