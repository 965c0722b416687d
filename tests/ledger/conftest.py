import pytest
from sqlalchemy import text


@pytest.fixture(autouse=True)
def _no_name_server(monkeypatch):
    """Names that start with `intranet` are private, the rest public. Nothing is fetched here."""

    def look_up(name):
        return ["10.0.0.1" if name.startswith("intranet") else "93.184.216.34"]

    monkeypatch.setattr("indexer.admin.sites.look_up", look_up)


@pytest.fixture
def do(database):
    """Calls a function of the ledger in a transaction of its own."""

    def call(function, *arguments, **options):
        with database.engine.begin() as conn:
            return function(conn, *arguments, **options)

    return call


@pytest.fixture
def column(do):
    return lambda statement: set(do(lambda conn: conn.scalars(text(statement)).all()))
