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
_NUMBERED_WORD = re.compile(r"(?<![\w-])[A-Za-z_-]*+\d[\w-]*(?:[:.]\w+)*", re.ASCII)
# A title is too short to do without its small numbers.
_TITLE_NOISE = re.compile(r"\d+(?:[:.]\d+)+|(?=[a-z-]*\d)[\da-f-]{6,}", re.IGNORECASE)
_FEWEST_START_LINKS = 2
# From where, as whom and by what right a page may be read.
_SPEAKS_OF_ACCESS = re.compile(
    r"校[内內外]|校[园園][网網]|[内內外][网網]|vpn|campus|intranet"
    r"|登[录錄陆入]|身[份分][认認验驗][证證]|\b(?:log|sign)[ -]?(?:in|on)\b(?! failed)"
    r"|authenticat|authori[sz]|授[权權]|[无無][权權]|[权權]限|(?:您|你|your )\w{0,3}ip",
    re.IGNORECASE,
)
_NOTICE_CHARS = 300
_SHRUNK = hash_text("<a few lines>")
_NOWHERE = hash_text("<nowhere>")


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
    """`former` is needed only if the page's text has changed, or it has a stand-in."""
    task, parsed, stand_in = result.task, result.parsed, result.stand_in
    if result.ending == Disposition.FAILED and result.reason:
        is_news = not task.failures and result.reason not in _NOT_THE_PAGES_FAILURE
        counts = (is_news or task.is_suspect) and not result.host_is_down
        return Symptom(result.reason) if counts else None
    if result.reason == Reason.REDIRECT:
        signatures = [hash_text(_destination(result))] + [_NOWHERE] * result.leads_nowhere
        if former and former.text and stand_in and _has_lost_content(former, stand_in):
            signatures += _read_replacement(result, former, stand_in, template)
        return Symptom(Reason.REDIRECT, signatures)
    if result.reason:
        if former and stand_in:
            _read_replacement(result, former, stand_in, template)
        return Symptom(result.reason)
    if parsed is None:
        return None
    if parsed.noindex:
        return Symptom(Reason.NOINDEX)
    if parsed.problem and parsed.problem not in (Reason.TEXT_CUT, task.reason):
        result.looks_locked |= former is not None and _has_lock_title(former, parsed)
        return Symptom(parsed.problem)
    if not former or not _has_lost_content(former, parsed):
        return None
    signatures = _read_replacement(result, former, parsed, template)
    if task.depth == 0 and _own_links(task.host, parsed) < _FEWEST_START_LINKS:
        return Symptom(Reason.REPLACED)
    return Symptom(Reason.REPLACED, signatures)


def _read_replacement(
    result: FetchResult, former: FormerPage, page: PackedDocument, template: Template | None
) -> list[int]:
    """Note whether what has taken the content's place looks like a lock. Return its signatures."""
    from indexer.extract.content.labelled import label

    url, before = result.task.url, {former.title, *_clauses(former.text)}
    content = _clauses(label(page, template or Template()).text)
    clauses = [_without_echo(url, clause) for clause in content if clause not in before]
    result.looks_locked |= _has_lock_title(former, page) or _looks_like_a_lock(clauses)
    wording = _wording("\n".join(clauses))
    signatures = [hash_text(wording)]
    if len(wording) < min(_NOTICE_CHARS, len(former.text) // 3):
        signatures.append(_SHRUNK)
    if former.title not in page.title:
        title = _TITLE_NOISE.sub("", _without_echo(url, page.title))
        signatures.append(hash_text(f"<title>{title}"))
    return signatures


def _looks_like_a_lock(clauses: list[str]) -> bool:
    """Tell whether a short text speaks of access at all, or a long one for a fifth of its length.

    This only chooses who sees a suspect meanwhile, so it may err on the side of a lock.
    """
    length = sum(map(len, clauses))
    of_access = sum(map(len, filter(_SPEAKS_OF_ACCESS.search, clauses)))
    return of_access > (0 if length < _NOTICE_CHARS else length // 5)


def _has_lock_title(former: FormerPage, page: PackedDocument) -> bool:
    return former.title not in page.title and bool(_SPEAKS_OF_ACCESS.search(page.title))


def _destination(result: FetchResult) -> str:
    """Return what the redirects of a bad day have in common. Those of a move have nothing."""
    target = result.redirect_to or ""
    path = target.partition("?")[0]
    if not any(found.site_id for found in result.found):
        return authority_of(target)
    if path == result.task.url.partition("?")[0] and not result.has_moved:
        return "itself"
    return target if result.has_moved else path


def _has_lost_content(former: FormerPage, page: PackedDocument) -> bool:
    """A page that keeps its wording, and changes only its figures, has lost nothing."""
    if page.file_type not in ("html", "txt"):
        return False
    now = f"{page.title}\n{page.lines().decode()}"
    before = "\n".join(clause for clause in _clauses(former.text) if clause != former.title)
    return _lacks_half(before, now) and _lacks_half(_wording(before), _wording(now))


def _lacks_half(before: str, now: str) -> bool:
    clauses, kept = before.split("\n"), set(_clauses(now))
    return 2 * sum(len(clause) for clause in clauses if clause in kept) <= sum(map(len, clauses))


def _wording(text: str) -> str:
    return _NUMBERED_WORD.sub("0", text)


def _without_echo(url: str, text: str) -> str:
    path = url[url.index("/", len("https://")) :]
    for echo in (url, unquote(url), path, unquote(path)) if path != "/" else ():
        text = text.replace(echo, "")
    return text


def _clauses(text: str) -> list[str]:
    return [clause for clause in map(str.strip, _CLAUSE_END.split(text)) if clause]


def _own_links(host: str, parsed: PackedDocument) -> int:
    return len({url for url, *_ in parsed.links() if authority_of(url) == host})
