"""Collecting a strategy's source files, and running them from that copy alone.

The files become a private package. Nothing is added to the import path, so a `worker.py` or `random.py`
beside a strategy is seen by that strategy and shadows nothing of Golem's.
"""

import ast
import builtins
import hashlib
import importlib
import importlib.abc
import importlib.machinery
import inspect
import json
import linecache
import sys
import threading
import tokenize
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any, Final

from golem.core import bounds
from golem.core.errors import BadInput
from golem.strategies.base import Strategy
from golem.strategies.lending import lent_class
from golem.strategies.tracebacks import FILE_PREFIX

_PACKAGE_PREFIX: Final = "golem_strategy_"
_ENTRY: Final = "__strategy__"
_registering = threading.Lock()


def collect_sources(path: Path) -> dict[str, str]:
    """The file, then every file beside it that it imports, directly or not."""
    sources: dict[str, str] = {}
    waiting = [PurePosixPath(path.name)]
    while waiting:
        relative = waiting.pop(0)
        if str(relative) in sources:
            continue
        source = sources[str(relative)] = _read(path.parent / relative)
        if len(sources) > bounds.STRATEGY_FILES or sum(map(len, sources.values())) > bounds.STRATEGY_SOURCE_BYTES:
            raise BadInput(f"{path.name} and its imports are over {bounds.STRATEGY_FILES} files or 1 MiB.")
        for parts in _imports(source, relative):
            for depth in range(1, len(parts) + 1):
                stem = "/".join(parts[:depth])
                files = (PurePosixPath(f"{stem}/__init__.py"), PurePosixPath(f"{stem}.py"))
                waiting += [file for file in files if parts[0] != "golem" and (path.parent / file).is_file()][:1]
    return sources


def sha256_of(sources: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(list(sources.items())).encode()).hexdigest()


def package_of(kind: type[Strategy]) -> str:
    return kind.__module__.partition(".")[0] if kind.__module__.startswith(_PACKAGE_PREFIX) else ""


def load_strategy(sources: Mapping[str, str]) -> type[Strategy]:
    if lent := lent_class(sources):
        return lent
    package = _PACKAGE_PREFIX + sha256_of(sources)[:16]
    with _registering:
        if not any(isinstance(finder, _StoredFiles) and finder.package == package for finder in sys.meta_path):
            sys.meta_path.insert(0, _StoredFiles(package, sources))
    module = importlib.import_module(f"{package}.{_ENTRY}")
    defined = {
        found
        for found in vars(module).values()
        if inspect.isclass(found) and issubclass(found, Strategy) and found.__module__ == module.__name__
    }
    leaves = [kind for kind in defined if not any(kind in other.__mro__[1:] for other in defined)]
    if len(leaves) != 1:
        raise TypeError(f"the file must define one class that extends golem.strategies.Strategy; it has {len(leaves)}")
    return leaves[0]


def _read(path: Path) -> str:
    try:
        with tokenize.open(path) as file:
            return file.read(bounds.STRATEGY_SOURCE_BYTES + 1)
    except OSError as failure:
        raise BadInput(f"Cannot read {path}: {failure.strerror}.") from None
    except (SyntaxError, UnicodeDecodeError):
        raise BadInput(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None


def _imports(source: str, relative: PurePosixPath) -> Iterator[tuple[str, ...]]:
    try:
        tree = ast.parse(source)
    except SyntaxError as flaw:
        raise BadInput(f"{relative}, line {flaw.lineno or 1}: {flaw.msg}.") from None
    except (ValueError, RecursionError, MemoryError) as flaw:
        raise BadInput(f"{relative} cannot be read as Python: {flaw}.") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = (
                *(relative.parts[: -node.level] if node.level else ()),
                *filter(None, (node.module or "").split(".")),
            )
            yield from ((*base, alias.name) for alias in node.names)


class _StoredFiles(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, package: str, sources: Mapping[str, str]) -> None:
        self.package = package
        self._sources = dict(sources)
        self._paths = {f"{package}.{_ENTRY}": next(iter(sources))}
        self._folders = {package}
        for path in list(sources)[1:]:
            parts = [package, *path.removesuffix(".py").split("/")]
            self._folders.update(".".join(parts[:depth]) for depth in range(1, len(parts)))
            self._paths[".".join(parts).removesuffix(".__init__")] = path

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if not self._has(fullname):
            return None
        return importlib.machinery.ModuleSpec(fullname, self, is_package=fullname in self._folders)

    def exec_module(self, module: ModuleType) -> None:
        if path := self._paths.get(module.__name__):
            source, filename = self._sources[path], f"{FILE_PREFIX}{self.package}:{path}"
            linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
            vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._import}
            exec(compile(source, filename, "exec"), vars(module))

    def _has(self, fullname: str) -> bool:
        return fullname in self._paths or fullname in self._folders

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        top = f"{self.package}.{name.partition('.')[0]}"
        if level or not self._has(top):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self.package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[top]
