"""pandas_to_sql.py WAY FOLDER URL: load a Parquet export into PostgreSQL with `to_sql`, and index it by word."""

import csv
import io
import sys

import pandas as pd

way, folder, url = sys.argv[1:]


def copy(table, connection, columns, rows):
    """The fast method that pandas' guide gives for PostgreSQL."""
    csv.writer(text := io.StringIO()).writerows(rows)
    with connection.connection.cursor().copy(f"COPY {table.name} FROM STDIN WITH CSV") as stream:
        stream.write(text.getvalue())


if way == "adbc":
    from adbc_driver_postgresql import dbapi

    connection, options = dbapi.connect(url), {}
    run = connection.cursor().executescript
else:
    import sqlalchemy

    connection = sqlalchemy.create_engine(url.replace("://", "+psycopg://")).connect()
    options = {"copy": {"method": copy, "chunksize": 100_000}, "insert": {"chunksize": 100_000}}[way]
    run = connection.exec_driver_sql
for name in ("tuples", "features", "words"):
    pd.read_parquet(f"{folder}/{name}.parquet").to_sql(name, connection, index=False, **options)
    run(f"CREATE INDEX ON {name} (word)")
    run(f"ANALYZE {name}")
connection.commit()
connection.close()
