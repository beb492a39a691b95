"""A hash of a value that covers the code it would run.

A function is hashed by its bytecode and by everything that it names: constants, other functions, classes, files.
So the hash changes when a loss is edited, in `lib/` or in a notebook cell, and not when a comment or a plot is.
It is the loaded code that counts, not the text on disk, and neither where a function or a class is nor what it is
called. Installed libraries are hashed by name alone.
"""

import dataclasses
import dis
import functools
import hashlib
import importlib
import inspect
import mmap
import os
import re
import sys
import sysconfig
import types
import weakref
from contextvars import ContextVar
from pathlib import Path, PurePath
from typing import Any, TypeAliasType

import numpy as np
import pandas as pd
import torch

from glimpse.arrays import Array
from glimpse.cache import NOT_HASHED
from glimpse.errors import GlimpseError

_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib"))
_SPECIAL_METHODS = {"__init__", "__post_init__", "__call__", "__add__", "__getitem__", "__iter__", "__len__"}
_BLOCK = 2**22
_checksums: dict[int, str] = {}


def fingerprint(*values: object) -> str:
    hasher = _Hasher()
    hasher.add(values)
    return hasher.digest.hexdigest()


def has_own_code(*values: object) -> bool:
    """Whether they lead to any code that is the user's own. It may read what no hash can see, such as a file."""
    hasher = _Hasher()
    hasher.add(values)
    return hasher.met_own_code


def checksum(array: Array) -> str:
    """SHA-256 of an array's bytes. A read-only memory map is read only once."""
    if id(array) in _checksums:
        return _checksums[id(array)]
    if not (isinstance(array, np.memmap) and array.mode == "r" and isinstance(array.base, mmap.mmap)):
        return hashlib.sha256(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data).hexdigest()
    digest = hashlib.sha256()
    with Path(str(array.filename)).open("rb") as file:  # through the map, all of it would come to be held in memory
        file.seek(array.offset)
        for start in range(0, array.nbytes, _BLOCK):
            digest.update(file.read(min(_BLOCK, array.nbytes - start)))
    _checksums[id(array)] = digest.hexdigest()
    weakref.finalize(array, _checksums.pop, id(array))
    return digest.hexdigest()


def _editable(module_name: str | None) -> bool:
    """Whether a module is Glimpse's or the user's, as opposed to an installed library's."""
    if module_name in (None, "__main__") or str(module_name).partition(".")[0] == "glimpse":
        return True
    if (module := sys.modules.get(str(module_name))) is None:
        return True
    file = getattr(module, "__file__", None)
    return bool(file) and not str(file).startswith(_LIBRARIES) and "site-packages" not in str(file)


def _home(value: object) -> str | None:
    """The module of a function, or of a partial one."""
    if isinstance(value, functools.partial):
        return _home(value.func)
    return str(value.__globals__.get("__name__")) if isinstance(value, types.FunctionType) else None


class _Hasher:
    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self.code_seen: dict[int, tuple[int, object]] = {}  # its place in order; and itself, lest its id be reused
        self.open: list[int] = []
        self.in_own_code = False
        self.met_own_code = False

    def word(self, *parts: object) -> None:
        self.digest.update(repr(parts).encode())

    def add(self, value: Any) -> None:
        if id(value) in self.code_seen:
            self.word("seen", self.code_seen[id(value)][0])
        elif id(value) in self.open:
            self.word("within", self.open.index(id(value)))
        else:
            was_in_own_code = self.in_own_code
            if home := _home(value):
                self.in_own_code = _editable(home) and home.partition(".")[0] != "glimpse"
                self.met_own_code |= self.in_own_code
            self.open.append(id(value))
            self._add(value)
            self.open.pop()
            self.in_own_code = was_in_own_code

    def _add(self, value: Any) -> None:
        match value:
            case str() if self.in_own_code and os.path.isfile(value):  # noqa: PTH113 (a Path raises on long text)
                self._add(Path(value))
            case None | types.EllipsisType() | int() | float() | complex() | str() | bytes() | torch.dtype():
                self.word(value)
            case tuple() if all(type(item) is str for item in value):  # a large dataset lists a million files so
                self.word(*value, len(value))
            case torch.device():
                self.word(value.type == "mps")  # CUDA's results serve a processor too; MPS is not known to be right
            case Path():
                self.word(hashlib.sha256(value.read_bytes()).hexdigest() if value.is_file() else str(value))
            case PurePath():
                self.word(str(value))
            case types.ModuleType():
                self.word("" if _editable(value.__name__) else value.__name__)
            case ContextVar():
                self.word(value.name)
            case re.Pattern():
                self.word(value.pattern, value.flags)
            case torch.Tensor():
                raw = value.detach().cpu().contiguous().reshape(-1).view(torch.uint8)
                self.word(value.dtype, tuple(value.shape), checksum(raw.numpy()), value.is_mps)
            case np.ndarray() if value.dtype != object:
                self.word(value.dtype, value.shape, checksum(value))
            case pd.DataFrame():
                self.word(list(value.columns), checksum(pd.util.hash_pandas_object(value).to_numpy()))
            case list() | tuple() | dict():
                self.word(type(value).__name__, len(value))
                for item in value.items() if isinstance(value, dict) else value:
                    self.add(item)
            case set() | frozenset():
                self.word(sorted(fingerprint(item) for item in value))
            case functools.partial():
                self.add((value.func, value.args, value.keywords))
            case types.MethodType():
                self.add((value.__func__, value.__self__))
            case property():
                self.add(value.fget)
            case functools.cached_property():
                self.add(value.func)
            case TypeAliasType():
                self.add(value.__name__)
            case type():
                self._class(value)
            case types.FunctionType() if _editable(value.__globals__.get("__name__")):
                self._function(value)
            case _ if hasattr(value, "__wrapped__"):  # a static method, or under a decorator such as `cache`
                self.add(value.__wrapped__)
            case _ if inspect.isroutine(value) or isinstance(value, np.ufunc):
                self.word(getattr(value, "__module__", ""), value.__name__)
            case _ if dataclasses.is_dataclass(value):
                fields = [field for field in dataclasses.fields(value) if field.metadata != NOT_HASHED]
                self.add((type(value), [getattr(value, field.name) for field in fields]))
            case _:
                self._instance(value)

    def _instance(self, value: Any) -> None:
        try:
            recipe = value.__reduce_ex__(4)  # how the object would be copied: its class, then its state
        except TypeError as error:
            raise GlimpseError(f"a cached stage cannot depend on a {type(value).__name__}: {error}") from None
        self.add(recipe if isinstance(recipe, str) else [*recipe[:3], *(list(items or ()) for items in recipe[3:5])])

    def _class(self, cls: type) -> None:
        if not _editable(cls.__module__):
            self.word(cls.__module__, cls.__qualname__)
            return
        self.code_seen[id(cls)] = len(self.code_seen), cls
        methods = _SPECIAL_METHODS - ({"__init__"} if dataclasses.is_dataclass(cls) else set())
        hidden = ("__", "_abc_", "_is_protocol", "_is_runtime_protocol")
        names = sorted(name for name in vars(cls) if name in methods or not name.startswith(hidden))
        self.add((cls.__bases__, {name: vars(cls)[name] for name in names}))

    def _function(self, function: types.FunctionType) -> None:
        self.code_seen[id(function)] = len(self.code_seen), function
        names = self._code(function.__code__, function.__globals__)
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        self.add((function.__defaults__, function.__kwdefaults__, closure))
        for module in closure:
            self._attributes(module, names, set())

    def _code(self, code: types.CodeType, scope: dict[str, Any]) -> tuple[str, ...]:
        """Hash the instructions and the globals that they load. Returns every name that they use."""
        names = code.co_names
        self.word(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount], code.co_exceptiontable)
        module = None  # an editable one that the last instruction loaded
        for instruction in dis.get_instructions(code):
            operation, argument = instruction.opname, instruction.argval
            self.word(operation)
            if module and operation == "LOAD_ATTR" and hasattr(module, argument):
                value = getattr(module, argument)
            else:
                self._attributes(module, code.co_names, set())  # it is passed on, so any of its names may be meant
                if isinstance(argument, types.CodeType):
                    names += self._code(argument, scope)
                    value = None
                else:
                    value = _operand(instruction, scope)
            self.add(value)
            module = value if isinstance(value, types.ModuleType) and _editable(value.__name__) else None
        return names

    def _attributes(self, module: object, names: tuple[str, ...], followed: set[str]) -> None:
        """Follow `module.name`, for every name that a function uses."""
        if isinstance(module, types.ModuleType) and _editable(module.__name__) and module.__name__ not in followed:
            for name in names:
                if not name.startswith("__") and hasattr(module, name):
                    self.add(getattr(module, name))
                    self._attributes(getattr(module, name), names, followed | {module.__name__})


def _operand(instruction: dis.Instruction, scope: dict[str, Any]) -> object:
    """What an instruction refers to: a global by its value, and a local variable by its number."""
    if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
        return scope.get(instruction.argval, instruction.argval)
    if instruction.opname == "IMPORT_NAME" and instruction.argval:
        return importlib.import_module(instruction.argval)
    return instruction.arg if instruction.opcode in dis.haslocal + dis.hasfree else instruction.argval
