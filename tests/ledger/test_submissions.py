import pytest

from indexer.admin.sites import add_site, list_sites
from indexer.admin.submissions import (
    SubmissionResult,
    accept_submission,
    list_submissions,
    queue_seeds,
    reject_submission,
    submit,
)
from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason

QUEUED = "SELECT url FROM urls JOIN frontier ON url_id = id"


def test_an_address_inside_a_site_is_queued_unless_a_rule_bars_it(do, column):
    do(add_site, "a.test", exclude=["/admin"])
    assert do(submit, "a.test/new#top").result == SubmissionResult.QUEUED
    assert do(submit, "a.test/admin").result == SubmissionResult.REFUSED
    assert column(QUEUED) == {"http://a.test/", "http://a.test/new"}


def test_any_other_waits_for_the_operator(do, column):
    assert {do(submit, url).result for url in ("b.test", "b.test", "c.test")} == {
        SubmissionResult.WAITING
    }
    assert column("SELECT url FROM urls") == set()
    rejected, accepted = do(list_submissions)
    assert accepted.times == 2
    do(reject_submission, rejected.id)
    do(accept_submission, accepted.id)
    assert do(list_submissions) == []
    assert column(QUEUED) == {site.url for site in do(list_sites)} == {"http://b.test/"}


def test_an_outsider_cannot_aim_the_crawler_at_an_internal_site(do, column):
    do(add_site, "intranet.test")
    assert do(submit, "intranet.test/reboot", insider=False).result == SubmissionResult.WAITING
    assert column(QUEUED) == {"http://intranet.test/"}


def test_a_page_is_queued_again_however_lately_it_was_fetched(do, column):
    do(add_site, "a.test")
    do(submit, "a.test/new")
    fetched = """DELETE FROM frontier; UPDATE urls SET state = 'gone', fetched_at = now(),
                 next_fetch_at = now() + '1 day' RETURNING url"""
    column(fetched)
    do(submit, "a.test/new")
    assert column(QUEUED) == {"http://a.test/new"}
    column(f"DELETE FROM frontier; UPDATE urls SET reason = '{Reason.RETRY_AFTER}' RETURNING url")
    assert do(submit, "a.test/new").message.endswith("due in 24 hours.")


def test_the_operator_is_told_when_a_rule_bars_a_seed_or_a_submission(do):
    do(submit, "a.test/admin")
    do(add_site, "a.test", exclude=["/admin"])
    [waiting] = do(list_submissions)
    for call in ((accept_submission, waiting.id), (queue_seeds, ["a.test/admin/x"])):
        with pytest.raises(ZhusouError, match="may not be fetched: exclude /admin"):
            do(*call)
    assert len(do(list_sites)) == len(do(list_submissions)) == 1
