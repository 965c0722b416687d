"""What is wrong, if anything, with the answer that a searchable page has now given."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from crawler.items import Disposition, FetchResult
from indexer.base.hashing import hash_text
from indexer.base.reasons import Reason
from indexer.base.urls import authority_of
from indexer.extract.model.document import Template
from indexer.extract.model.packed import PackedDocument

_NOT_THE_PAGES_FAILURE = (Reason.RETRY_AFTER, Reason.FAULT)
_CLAUSE_END = re.compile(r"[\n。，；！？]|[.,;!?] ")
# Clocks, request ids and the like, which differ in each copy of one error page.
_NOISE = re.compile(r"\d+(?:[:.]\d+)+|(?=[a-z-]*\d)[\da-f-]{6,}", re.IGNORECASE)
_FEWEST_START_LINKS = 2
_NAMES_A_NETWORK = re.compile(
    r"校[内內]|校[园園][网網]|[内內][网網]|vpn|campus|intranet", re.IGNORECASE
)
_NOTICE_CHARS = 300


class FormerPage(NamedTuple):
    """What is searchable of a page."""

    title: str
    text: str


class Symptom(NamedTuple):
    reason: Reason
    signatures: list[int] | None = None
    """If it has any, the answer is bad only when another page's answer shares one of them."""


def symptom_of(
    result: FetchResult, former: FormerPage | None, template: Template | None
) -> Symptom | None:
    """`former` is needed only if the page's text has changed."""
    task, parsed = result.task, result.parsed
    if result.ending == Disposition.FAILED and result.reason:
        is_news = not task.failures and result.reason not in _NOT_THE_PAGES_FAILURE
        counts = (is_news or task.is_suspect) and not result.host_is_down
        return Symptom(result.reason) if counts else None
    if result.reason == Reason.REDIRECT:
        return Symptom(Reason.REDIRECT, [hash_text(_destination(result))])
    if result.reason:
        return Symptom(result.reason)
    if parsed is None:
        return None
    if parsed.noindex:
        return Symptom(Reason.NOINDEX)
    if parsed.problem and parsed.problem not in (Reason.TEXT_CUT, task.reason):
        return Symptom(parsed.problem)
    if (
        not former
        or parsed.file_type not in ("html", "txt")
        or not _has_lost_content(former, parsed)
    ):
        return None
    from indexer.extract.content.labelled import label

    content = label(parsed, template or Template()).text
    result.looks_locked = looks_like_a_lock(content)
    if task.depth == 0 and _own_links(task.host, parsed) < _FEWEST_START_LINKS:
        return Symptom(Reason.REPLACED)
    return Symptom(Reason.REPLACED, _signatures(task.url, former, parsed.title, content))


def looks_like_a_lock(text: str) -> bool:
    """This only chooses who sees a suspect meanwhile, so it may err on the side of a lock."""
    return len(text) < _NOTICE_CHARS and bool(_NAMES_A_NETWORK.search(text))


def _destination(result: FetchResult) -> str:
    """Return what the redirects of a bad day have in common. Those of a move have nothing."""
    target = result.redirect_to or ""
    path = target.partition("?")[0]
    if not any(found.site_id for found in result.found):
        return authority_of(target)
    if path == result.task.url.partition("?")[0] and not result.has_moved:
        return "itself"
    return target if result.has_moved else path


def _has_lost_content(former: FormerPage, parsed: PackedDocument) -> bool:
    now = set(_clauses(f"{parsed.title}\n{parsed.lines().decode()}"))
    before = [clause for clause in _clauses(former.text) if clause != former.title]
    return 2 * sum(len(clause) for clause in before if clause in now) <= sum(map(len, before))


def _signatures(url: str, former: FormerPage, title: str, content: str) -> list[int]:
    """Return hashes of what has taken the content's place, and of the title if that is new."""
    before = {former.title, *_clauses(former.text)}
    texts = ["\n".join(clause for clause in _clauses(content) if clause not in before)]
    if former.title not in title:
        texts.append(f"<title>{title}")
    path = url[url.index("/", len("https://")) :]
    for echo in (url, unquote(url), path, unquote(path)) if path != "/" else ():
        texts = [text.replace(echo, "") for text in texts]
    return [hash_text(_NOISE.sub("", text)) for text in texts]


def _clauses(text: str) -> list[str]:
    return [clause for clause in map(str.strip, _CLAUSE_END.split(text)) if clause]


def _own_links(host: str, parsed: PackedDocument) -> int:
    return len({url for url, *_ in parsed.links() if authority_of(url) == host})
