"""The words that a table is declared in. A column cannot be null unless it says so."""

from typing import Any, Final

from sqlalchemy import Column, MetaData, Table
from sqlalchemy.schema import SchemaItem
from sqlalchemy.types import TypeEngine

METADATA: Final = MetaData()


def table(name: str, *parts: SchemaItem) -> Table:
    return Table(name, METADATA, *parts)


def key(name: str, kind: type[TypeEngine[Any]], **options: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, **options)


def required(name: str, kind: type[TypeEngine[Any]], **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def optional(name: str, kind: type[TypeEngine[Any]]) -> Column[Any]:
    return Column(name, kind, nullable=True)
