"""The states of a URL and the reasons for them, as SQL, the terminal and the console show them."""

from enum import StrEnum


class State(StrEnum):
    QUEUED = "queued"
    INDEXED = "indexed"
    DUPLICATE = "duplicate"
    REDIRECTED = "redirected"
    SKIPPED = "skipped"
    FAILED = "failed"
    GONE = "gone"


class Reason(StrEnum):
    """A closed list. The particulars, such as the rule or the limit, go in `urls.detail`."""

    # Set when a page is stored or indexed.
    STORED = "stored, waiting to be indexed"
    CONTENT = "has content"
    THIN = "thin page"
    EQUAL = "equal to another page"
    NOINDEX = "noindex"
    TAKEN_DOWN = "taken down"

    # Found while reading a body.
    NO_TEXT = "no text"
    SCRIPT_SHELL = "empty shell built by script"
    LOGIN = "needs a login"
    RESTRICTED = "access restricted"
    CAPTCHA = "asks for a captcha"
    GARBLED = "garbled text: wrong charset label"
    SCANNED = "scanned document with no text"
    ENCRYPTED = "encrypted document"
    BROKEN = "broken file"
    UNSUPPORTED = "unsupported file type"
    READ_TIME = "over the time limit for reading"
    READ_MEMORY = "over the memory limit for reading"
    TOO_DEEP = "over the limit on nested tags"
    TEXT_CUT = "text cut at the length limit"
