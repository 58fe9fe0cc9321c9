"""Writes down the modules and public names of this version, with their arguments, for later versions to keep.

python -m tests.released.record_names > tests/released/names.txt
"""

import ast
import inspect
from collections.abc import Iterator
from enum import EnumType
from functools import reduce
from importlib import import_module
from inspect import Parameter
from pathlib import Path
from typing import Protocol

PACKAGES = ("activities", "golem", "worker", "workflows")
_REST = {Parameter.VAR_POSITIONAL: "*", Parameter.VAR_KEYWORD: "**"}


def find(module: str, name: str) -> object:
    return reduce(getattr, name.split("."), import_module(module))


def arguments(thing: object) -> list[str]:
    """In order. One that is given only by keyword starts with a colon, and one that may be left out ends with =."""
    is_function = inspect.isfunction(inspect.unwrap(thing)) or inspect.ismethod(thing)
    if not (is_function or inspect.isclass(thing)) or isinstance(thing, EnumType) or _is_protocol(thing):
        return []
    try:
        parameters = inspect.signature(thing).parameters.values()
    except ValueError:  # a subclass of a built-in type, such as an error
        return []
    return [_spelled(each) for each in parameters if not each.name.startswith("_")]


def _is_protocol(thing: object) -> bool:
    return Protocol in getattr(thing, "__bases__", ())


def _spelled(parameter: Parameter) -> str:
    if parameter.kind in _REST:
        return _REST[parameter.kind]
    is_optional = parameter.default is not Parameter.empty
    return ":" * (parameter.kind is Parameter.KEYWORD_ONLY) + parameter.name + "=" * is_optional


def _defined(body: list[ast.stmt], in_class: bool = False) -> Iterator[str]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        if isinstance(node, ast.ClassDef):
            yield from (f"{node.name}.{name}" for name in _defined(node.body, in_class=True))
        elif isinstance(node, ast.Assign):
            yield from (target.id for target in node.targets if isinstance(target, ast.Name))
        elif isinstance(node, ast.AnnAssign) and not in_class:  # a field is among its class's arguments
            yield ast.unparse(node.target)


def lines(root: Path) -> Iterator[str]:
    for path in sorted(path for package in PACKAGES for path in (root / package).rglob("*.py")):
        if path.stem == "__main__" or "migrations" in path.parts:  # importing these would run them
            continue
        module = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        yield module
        names = [*_defined(ast.parse(path.read_text()).body), *getattr(import_module(module), "__all__", ())]
        for name in dict.fromkeys(names):
            if not any(part.startswith("_") for part in name.split(".")):
                yield " ".join(["", name, *arguments(find(module, name))])


if __name__ == "__main__":
    print(*lines(Path.cwd()), sep="\n")
