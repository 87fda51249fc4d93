"""Writes that run for every call or message, without the work that SQLAlchemy would repeat each time."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sqlalchemy import Dialect, Insert, Update
from sqlalchemy.engine.interfaces import DBAPICursor

from bellpull.core.db.database import Tx

Values = Mapping[str, Any]


class PreparedWrite:
    """An INSERT or UPDATE whose rows supply every value. None is stored as NULL; results are not converted."""

    def __init__(self, statement: Insert | Update) -> None:
        self._statement = statement
        self._compiled: dict[tuple[str, ...], tuple[str, Callable[[Values], Any]]] = {}

    def run(self, tx: Tx, *rows: Values) -> DBAPICursor:
        """Run it once for each of the rows, which all have the same keys."""
        dialect = tx.connection.dialect
        key = dialect.name, *rows[0]
        if key not in self._compiled:
            self._compiled[key] = self._compile(dialect, key[1:])
        sql, convert = self._compiled[key]
        return tx.execute_sql(sql, *map(convert, rows))

    def run_each(self, tx: Tx, rows: Sequence[Values]) -> None:
        if rows:
            self.run(tx, *rows)

    def _compile(self, dialect: Dialect, keys: Sequence[str]) -> tuple[str, Callable[[Values], Any]]:
        compiled = self._statement.compile(dialect=dialect, column_keys=list(keys))
        names = compiled.positiontup or list(compiled.bind_names.values())
        converters = [
            (index, converter)
            for index, name in enumerate(names)
            if (converter := compiled.binds[name].type.dialect_impl(dialect).bind_processor(dialect))
        ]

        def convert(row: Values) -> Any:
            values = [row[name] for name in names]
            for index, converter in converters:
                if values[index] is not None:
                    values[index] = converter(values[index])
            return tuple(values) if dialect.positional else dict(zip(names, values, strict=True))

        return compiled.string, convert
