"""The statements that every turn runs. On SQLite, SQLAlchemy's work around each takes longer than the database's."""

import sqlite3
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection
from sqlalchemy.dialects import sqlite

_SQLITE = sqlite.dialect()


class _Compiled(NamedTuple):
    sql: str
    parameters: list[tuple[str, Any, Callable[[Any], Any] | None]]  # each with its own value, and how to convert one


class Prepared:
    """Its rows are tuples of text and whole numbers. A column that it writes gets no default."""

    def __init__(self, statement: Any) -> None:
        self.statement, self._compiled = statement, dict[tuple[str, ...], _Compiled]()

    def run(self, db: Connection, values: Mapping[str, Any]) -> Any:
        """Returns a cursor."""
        driver = db.connection.driver_connection
        if isinstance(driver, sqlite3.Connection):
            return self.run_on(driver, values)
        return db.execute(self.statement, values)

    def run_on(self, driver: sqlite3.Connection, values: Mapping[str, Any]) -> sqlite3.Cursor:
        sql, parameters = self._compiled.get(names := tuple(values)) or self._compile(names)
        given = [
            convert(values.get(name, own)) if convert else values.get(name, own) for name, own, convert in parameters
        ]
        return driver.execute(sql, given)

    def _compile(self, names: tuple[str, ...]) -> _Compiled:
        compiled = self.statement.compile(dialect=_SQLITE, column_keys=names)
        binds = [(name, compiled.binds[name]) for name in compiled.positiontup]
        parameters = [(name, each.value, each.type.bind_processor(_SQLITE)) for name, each in binds]
        return self._compiled.setdefault(names, _Compiled(str(compiled), parameters))
