from indexer.admin.sites import add_site, list_sites
from indexer.admin.submissions import (
    SubmissionResult,
    accept_submission,
    list_submissions,
    reject_submission,
    submit,
)

QUEUED = "SELECT url FROM urls JOIN frontier ON url_id = id"


def test_an_address_inside_a_site_is_queued_unless_a_rule_bars_it(do, column):
    do(add_site, "a.test", exclude=["/admin"])
    assert do(submit, "a.test/new#top") == SubmissionResult.QUEUED
    assert do(submit, "a.test/admin") == SubmissionResult.REFUSED
    assert column(QUEUED) == {"http://a.test/", "http://a.test/new"}


def test_any_other_waits_for_the_operator(do, column):
    assert {do(submit, url) for url in ("b.test", "b.test", "c.test")} == {SubmissionResult.WAITING}
    assert column("SELECT url FROM urls") == set()
    rejected, accepted = do(list_submissions)
    assert accepted.times == 2
    do(reject_submission, rejected.id)
    do(accept_submission, accepted.id)
    assert do(list_submissions) == []
    assert column(QUEUED) == {site.url for site in do(list_sites)} == {"http://b.test/"}


def test_an_outsider_cannot_aim_the_crawler_at_an_internal_site(do, column):
    do(add_site, "intranet.test")
    assert do(submit, "intranet.test/reboot", insider=False) == SubmissionResult.WAITING
    assert column(QUEUED) == {"http://intranet.test/"}
