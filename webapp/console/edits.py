"""Forms that edit stored values, and that may have been open while someone else changed them.

Each field comes with a baseline: a hash of the value that it showed. So only the fields that were
edited are saved, and an edit of a value that has changed since is shown as a clash.
"""

from collections.abc import Mapping
from hashlib import sha256

from flask import g, request

from indexer.base.errors import ZhusouError

_BASELINE = "was."


def edits_to(stored: Mapping[str, str]) -> dict[str, str]:
    """Return the typed text of each edited field, given each field's text as it is stored now."""
    edits = {name: request.form.get(name, "") for name in stored if _is_edited(name)}
    edits = {name: typed for name, typed in edits.items() if _hash(typed) != _hash(stored[name])}
    g.clashes = [name for name in edits if _baseline(name) not in (None, _hash(stored[name]))]
    if g.clashes:
        raise ZhusouError(
            "Someone has changed the marked fields since you opened this page."
            " Compare them, and save again to keep yours."
        )
    return edits


def changed_fields() -> dict[str, str]:
    """All that the posted form says, but for what it only repeats."""
    names = dict.fromkeys(name.removeprefix(_BASELINE) for name in request.form)
    return {
        name: "\n".join(request.form.getlist(name))
        for name in names
        if name not in ("csrf_token", "action")
        and _is_edited(name)
        and (_baseline(name) or request.form[name])
    }


def kept(name: str, stored: str) -> str:
    """What a field shows: the edit that was posted and not saved, or else the stored text."""
    return request.form.get(name, "") if _is_edited(name) else stored


def baseline(name: str, stored: str) -> dict[str, str]:
    """The attributes of a field's hidden companion. A clash, once shown, is no longer one."""
    is_still_open = _is_edited(name) and name not in g.get("clashes", ())
    return {"name": _BASELINE + name, "value": (is_still_open and _baseline(name)) or _hash(stored)}


def _is_edited(name: str) -> bool:
    if (shown := _baseline(name)) is None:
        return name in request.form
    return _hash(request.form.get(name, "")) != shown  # an empty check box is not posted


def _baseline(name: str) -> str | None:
    return request.form.get(_BASELINE + name)


def _hash(text: str) -> str:
    return sha256(text.replace("\r\n", "\n").strip().encode()).hexdigest()[:16]
