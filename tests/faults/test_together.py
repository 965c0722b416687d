"""Commands that change the index, all at once."""

import pytest

from tests.faults.pages import VersionedSite
from tests.webapp.support import wait_for


@pytest.mark.slow
def test_crawl_import_reindex_and_removals_at_once(installation):
    folder = installation.folder
    imported, removed, banned = sites = [VersionedSite(w, 60) for w in ("海豚", "骆驼", "孔雀")]
    try:
        installation.run("crawl", removed.url, banned.url)
        installation.run("import", imported.save(folder / "imported.jsonl"))
        installation.refresh_views()
        for site in sites:
            site.rewrite()
        totals = {imported.word: [60], removed.word: [60, 0], banned.word: [60, 0]}
        with installation.searching(**totals):
            commands = [
                installation.start(*installation.change("crawl")),
                installation.start("import", imported.save(folder / "imported.jsonl")),
                installation.start("reindex"),
                installation.start("site", "remove", removed.url, "--yes"),
                installation.start("remove", f"{banned.url}/"),
                installation.start("check"),
            ]
            for command in commands:
                command.succeed()
    finally:
        for site in sites:
            site.stop()
    installation.assert_whole(other_pages=60)
    wait_for(lambda: installation.total(f"{imported.word} {imported.version}") == 60)
    assert installation.total(f"{removed.word} OR {banned.word}") == 0
