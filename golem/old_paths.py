"""A module that has moved into a folder still imports from where it was released, as the very same module."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType


class _OldPaths:
    """A finder and its loader. It is asked last, so only about modules that are not there."""

    def __init__(self, new_paths: dict[str, str]) -> None:
        self._new_paths = new_paths

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        # It does not inherit from importlib.abc.Loader, whose import would slow every command down.
        return ModuleSpec(name, self) if name in self._new_paths else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(self._new_paths[module.__name__])


def keep_old_paths(package: str, **folders: str) -> None:
    """Each folder comes with the names of the modules that once stood beside it."""
    moves = [(folder, name) for folder, names in folders.items() for name in names.split()]
    sys.meta_path.append(_OldPaths({f"{package}.{name}": f"{package}.{folder}.{name}" for folder, name in moves}))
