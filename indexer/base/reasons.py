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
    LINK = "a link, found by its text"
    EQUAL = "equal to another page"
    NOINDEX = "noindex"
    TAKEN_DOWN = "taken down"
    REMOVED = "removed through the API"

    # Found while reading a body.
    NO_TEXT = "no text"
    SCRIPT_SHELL = "empty shell built by script"
    LOGIN = "needs a login"
    RESTRICTED = "access restricted"
    CAPTCHA = "asks for a captcha"
    GARBLED = "garbled text: wrong charset label"
    SCANNED = "scanned document with no text"
    PICTURE = "picture, read for the page that shows it"
    ENCRYPTED = "encrypted document"
    BROKEN = "broken file"
    UNSUPPORTED = "unsupported file type"
    READ_TIME = "over the time limit for reading"
    READ_MEMORY = "over the memory limit for reading"
    TOO_DEEP = "over the limit on nested tags"
    TEXT_CUT = "text cut at the length limit"

    # Queued.
    WAITING = "waiting for its turn"
    ROBOTS_UNREADABLE = "robots.txt cannot be read for now"
    RETRY_AFTER = "the server asked to come back later"

    # Skipped without being fetched.
    OUT_OF_SCOPE = "out of scope"
    EXCLUDED = "excluded by a rule"
    NOT_INCLUDED = "matches no include rule"
    DEPTH = "over the depth limit"
    BUDGET = "over the page budget"
    ROBOTS = "disallowed by robots.txt"
    NOFOLLOW = "only nofollow links lead to it"
    URL_LENGTH = "over the limit on URL length"
    TRAP = "crawler trap"
    IGNORED = "ignored by a downloader middleware"
    SIGN_OUT = "a sign-out link"
    PRIVATE_ADDRESS = "a public site leads to a private address"

    # From the server's answer.
    REDIRECT = "redirects"
    SITEMAP = "sitemap or feed, read for its links"
    DROPPED = "dropped by a pipeline"
    NOT_FOUND = "not found"
    SOFT_404 = "soft 404: an error page sent as a success"
    TOO_LARGE = "over the size limit"
    TIMEOUT = "over the time limit for fetching"
    REDIRECT_LOOP = "redirect loop"
    HTTP_ERROR = "HTTP error"
    BAD_ANSWER = "broken answer"
    UNKNOWN_HOST = "host name not found"
    NO_CONNECTION = "cannot connect"
    LOGIN_FAILED = "signing in failed"
    PROXY = "the proxy cannot be used"
    TLS = "the TLS handshake failed"
    CERTIFICATE = "certificate not trusted"
    REFUSES_ALL = "the site refuses every page"
    MANY_BAD = "many of its pages turned bad together"
    REPLACED = "another text has taken its place"
    OTHER_DOMAIN = "the start URL redirects to another domain"
    NO_PAGES = "the site has no searchable page"
    NOT_RENDERED = "the browser could not render it"
    FAULT = "a fault in Zhusou"
