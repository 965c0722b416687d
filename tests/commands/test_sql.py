import subprocess
import sys

import pytest
from click.testing import CliRunner

from indexer.store.embedded.programs import BUNDLED_VERSION
from zhusou.cli import main

ADD_PIN = "INSERT INTO pins (query, url) VALUES ('q', 'u')"


def sql(*arguments):
    return CliRunner().invoke(main, ["sql", *arguments], catch_exceptions=False)


def test_a_table_lines_up_under_wide_characters(database):
    printed = sql("SELECT * FROM (VALUES ('内核', 1), ('a', NULL)) t (word, n)").stdout
    assert printed == "word | n\n---- | -\n内核 | 1\na    |\n"


def test_csv_has_a_header_and_postgresqls_spelling(database):
    printed = sql("--csv", "SELECT -1 AS n, ARRAY[1, 2] AS a, '=x' AS f, '5% :a' AS p;").stdout
    assert printed == 'n,a,f,p\n-1,"{1,2}",\'=x,5% :a\n'


@pytest.mark.parametrize("options", [[], ["--csv"]])
def test_every_row_is_printed_without_terminal_escapes(database, options):
    printed = sql(*options, r"SELECT E'\x1b[2J\u009b' || n FROM generate_series(1, 2500) n").stdout
    assert printed.count("\ufffd[2J\ufffd") == 2500


def test_no_statement_writes_unasked(database):
    for statement in [
        ADD_PIN,
        f"COMMIT; {ADD_PIN}",
        f"SET TRANSACTION READ WRITE; {ADD_PIN}; COMMIT",
        f"SELECT 1; ROLLBACK; BEGIN READ WRITE; {ADD_PIN}; COMMIT",
        f"WITH added AS ({ADD_PIN} RETURNING 1) SELECT * FROM added",
        f"DO $$ BEGIN {ADD_PIN}; END $$",
        f"EXPLAIN ANALYZE {ADD_PIN}",
        "SELECT nextval('entry_ids')",
    ]:
        result = sql(statement)
        assert (result.exit_code, "--write" in result.stderr) == (1, True), statement
    assert sql("--csv", "SELECT count(*) FROM pins").stdout == "count\n0\n"


def test_write_changes_data_wholly_or_not_at_all(database):
    assert sql("--write", f"{ADD_PIN}; SELECT 1 / 0").stderr == (
        "Error: PostgreSQL: division by zero\n"
    )
    assert sql("--write", ADD_PIN).stdout == "INSERT 0 1\n"
    assert sql("--write", "VACUUM pins").exit_code == 0
    assert sql("--csv", "SELECT query FROM pins").stdout == "query\nq\n"


def test_psql_is_read_only_too(database, zhusou):
    refused = zhusou("sql", input=f"SELECT '内核'; {ADD_PIN};")
    assert (refused.returncode, "内核" in refused.stdout) == (1, True)
    assert "read-only" in refused.stderr
    assert "INSERT 0 1" in zhusou("sql", "--write", input=ADD_PIN, check=True).stdout


def test_the_bundled_psql_serves_a_machine_that_has_none(database):
    script = "from zhusou import cli, psql; psql.system_psql = lambda: None; cli.main(['sql'])"
    said = subprocess.check_output([sys.executable, "-c", script], input=b"\\echo :VERSION_NUM")
    assert int(said) // 10_000 == BUNDLED_VERSION
