"""Opening a database, and bringing it to the present format."""

import re
import sqlite3
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from crs.errors import BadInput, BrokenEnvironment, headline
from crs.store.disk_space import is_full, no_space
from crs.store.format_version import newer_release

IDLE_SECONDS = 5
_MIGRATION_LOCK = 0x637273


def open_sqlite(path: Path) -> sa.Engine:
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)), connect_args={"timeout": 60}, max_overflow=-1
    )

    @sa.event.listens_for(engine, "connect")
    def _prepare(connection: sqlite3.Connection, _: object) -> None:
        # The driver's own transactions leave out DDL, so a killed migration would be half done.
        connection.isolation_level = None
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")

    @sa.event.listens_for(engine, "begin")
    def _begin(connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    try:
        with engine.begin() as connection:
            migrate(connection)
    except sa.exc.DatabaseError as error:
        if is_full(path.parent):
            raise no_space(path.parent) from None
        raise BadInput(f"cannot open {path}: {error.orig}") from None
    return engine


class Unreachable(BrokenEnvironment):
    """The database server does not answer yet."""


def problem_of(error: sa.exc.DBAPIError) -> str:
    """The driver's first line, without the statement that SQLAlchemy adds."""
    return headline(error.orig or error)


def postgres_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unreadable")
    if url.get_backend_name() not in ("postgresql", "postgres") or not url.database:
        # The text is left out, since it may hold a password.
        raise BadInput("CRS_DATABASE_URL must look like postgresql://user:password@host/database")
    return url.set(drivername="postgresql+psycopg")


def open_postgres(url: sa.URL, connections: int) -> sa.Engine:
    # A paused worker must not keep the turn to write, so the server ends its transaction.
    options = f"-c idle_in_transaction_session_timeout={IDLE_SECONDS}s"
    engine = sa.create_engine(
        url,
        pool_size=connections,
        max_overflow=2,
        pool_timeout=120,
        pool_pre_ping=True,
        connect_args={"connect_timeout": 5, "tcp_user_timeout": 30_000, "options": options},
    )
    try:
        with engine.begin() as connection:
            connection.execute(sa.text("SET LOCAL idle_in_transaction_session_timeout = '60s'"))
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            migrate(connection)
    except sa.exc.DBAPIError as error:
        problem = problem_of(error)
        if re.search("authentication failed|does not exist|no password|pg_hba|denied", problem):
            raise BadInput(f"CRS_DATABASE_URL: {problem}") from None
        raise Unreachable(problem) from None
    return engine


def migrate(connection: sa.Connection) -> None:
    config = Config()
    scripts = Path(__file__).with_name("migrations")
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    config.attributes["connection"] = connection
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise newer_release("the stored run", error) from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BadInput(f"the stored run is damaged, and cannot be converted ({error!r})") from error
