"""One spelling for each URL, and links resolved as a browser resolves them."""

import ipaddress
import re
import socket
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlsplit

import idna

from indexer.base.errors import ZhusouError

if TYPE_CHECKING:
    from tldextract import TLDExtract

MAX_PARSED_CHARS = 32_768
_CACHED_URL_CHARS = 300
_SCHEMES = ("http://", "https://")
_DEFAULT_PORTS = {"http": 80, "https": 443}

_EDGES = "".join(map(chr, range(0x21)))
_NO_BREAKS = str.maketrans("", "", "\t\n\r")
_HOST_AND_PORT = re.compile(r"(?!(?:tel|sms|javascript):)[^:/]+:\d+(?:[/?#]|$)", re.IGNORECASE)
_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_PARTS = re.compile(r"(https?):[/\\]*([^/\\?#]*)([^?#]*)(?:\?([^#]*))?", re.IGNORECASE | re.ASCII)
_HOST_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(?::([0-9]{0,5}))?")
_DOMAIN = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
_NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
# Escapes in upper case stay as they are, unless they stand for an unreserved character. So does
# %u4e2d, which JavaScript's escape() writes and IIS reads.
_TO_RESPELL = re.compile(
    r"%(?![0189A-F][0-9A-F]|2[0-9ABCF]|3[A-F]|40|5[B-E]|7[BCD]|u[0-9a-fA-F]{4})(?:[0-9a-fA-F]{2})?"
    r"|[^A-Za-z0-9._~!$&'()*+,;=:@/?\[\]%-]+"
)
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*", re.IGNORECASE)
# A name that may also be a real parameter counts only with a long token for its value.
_TRACKING = re.compile(
    r"(?:utm_\w+|jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|spm|gclid|dclid|gbraid|wbraid"
    r"|fbclid|msclkid|yclid|igshid|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi|bd_vid)(?:[=&]|$)"
    r"|session_?id=[\w.-]{20,}(?:&|$)",
    re.IGNORECASE,
)
# Most links need no change: a lower-case domain, and nothing to escape or drop after it.
_PLAIN_ORIGIN = r"https?://(?:[a-z0-9-]{1,40}+\.){1,5}+[a-z]{2,20}+(?=/)"
_PLAIN_PAIR = rf"(?!(?i:{_TRACKING.pattern}))[A-Za-z0-9._~/,+=@:-]++"
_PLAIN_REST = rf"[A-Za-z0-9._~/,+=@-]*+(?:\?{_PLAIN_PAIR}(?:&{_PLAIN_PAIR})*+)?+"
_is_plain = re.compile(rf"(?:{_PLAIN_ORIGIN})?+{_PLAIN_REST}").fullmatch
_ESCAPED_TEXT = re.compile(r"(?:%[89a-fA-F][0-9a-fA-F])+")


def normalise(url: str) -> str | None:
    """Return the one spelling of an absolute http(s) URL, or None for anything else."""
    return _respell(_trim(url), "utf-8")


def resolve(base: str, href: str, encoding: str = "utf-8") -> str | None:
    return Base(base, encoding).resolve(href)


class Base:
    """The URL that a page's links are relative to."""

    __slots__ = ("_encoding", "_folder", "_origin", "_url")

    def __init__(self, url: str, encoding: str) -> None:
        self._encoding = encoding
        self._url = url = normalise(url) or ""
        self._origin = url[: url.find("/", len("https://"))]
        self._folder = url[: url.partition("?")[0].rfind("/") + 1]

    def resolve(self, href: str) -> str | None:
        """Return where a link leads: its path in UTF-8, its query in the page's encoding."""
        if "#" in href:
            href = href[: href.index("#") + 1]  # so that links into one page share a cache entry
        first = href[:1]
        if first not in ".?" and "/." not in href and self._url and _is_plain(href):
            if first == "/":
                url = "" if href[1:2] == "/" else self._origin + href
            elif ":" in href:
                url = href if href.startswith(_SCHEMES) else ""
            else:
                url = self._folder + href
            if url and len(url) <= MAX_PARSED_CHARS:
                return url
        if " " in href or not href.isprintable():
            href = _trim(href)
            first = href[:1]
        # The less of the base that a link depends on, the more pages share its cache entry.
        if first == "/" or href.startswith(_SCHEMES):
            base = self._origin
        else:
            base = self._url if first in "#?" or href[:4].lower() == "http" else self._folder
        is_short = len(base) + len(href) <= _CACHED_URL_CHARS
        return (_follow_cached if is_short else _follow)(base, href, self._encoding)


def parse_url(typed: str) -> str:
    """Return the URL that a person typed. With no scheme it is http, as in a browser."""
    text = typed.strip().replace("：//", "://", 1)
    has_scheme = _SCHEME.match(text) and not _HOST_AND_PORT.match(text)
    if not has_scheme and not text.startswith(("/", ".")):
        text = "http://" + text
    url = normalise(text)
    if url is None or (not has_scheme and re.fullmatch(r"xn--[^.]*", host_of(url))):  # a mere word
        raise ZhusouError("%(text)s is not an http or https address", text=repr(typed[:200]))
    return url


@lru_cache(maxsize=64)
def parse_proxy(typed: str) -> str:
    """Return a proxy's URL, with its user and password if it has them. Errors repeat neither."""
    scheme, _, rest = typed.strip().rpartition("://")
    user_info, at, host = rest.rpartition("@")
    url = normalise(f"{scheme or 'http'}://{host}")
    if url is None or url != f"{origin_of(url)}/":
        raise ZhusouError("Write a proxy as http://host:port or http://user:password@host:port.")
    return origin_of(url).replace("://", f"://{quote(user_info, safe=':%')}{at}")


def host_of(url: str) -> str:
    """Return the host in lower case, with no port and no brackets; empty if there is none."""
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def readable(url: str) -> str:
    """Return the URL for display, with its non-ASCII text decoded."""
    if "xn--" in url and (host := host_of(url)):
        with suppress(UnicodeError):
            url = url.replace(host, idna.decode(host), 1)
    return _ESCAPED_TEXT.sub(_shown, url)


def _shown(escapes: re.Match[str]) -> str:
    text = unquote(escapes[0])
    # Direction marks and odd spaces would let a URL pass for another.
    return text if text.isprintable() and "\ufffd" not in text else escapes[0]


def _trim(url: str) -> str:
    url = url.strip(_EDGES)
    return url if url.isprintable() else url.translate(_NO_BREAKS)


def _follow(base: str, href: str, encoding: str) -> str | None:
    return _respell(href if href.startswith(_SCHEMES) else _join(base, href), encoding)


_follow_cached = lru_cache(maxsize=16_384)(_follow)


def _join(base: str, href: str) -> str:
    """The base is normalised, or empty."""
    if not (parts := _PARTS.match(base)):
        return href
    scheme, origin, path = parts[1], base[: parts.end(2)], parts[3]
    if ":" in href and (named := _SCHEME.match(href)):
        if named[1].lower() != scheme:
            return href
        href = href[named.end() :]
    first = href[:1]
    if first in ("/", "\\"):
        return f"{scheme}:{href}" if href[1:2] in ("/", "\\") else origin + href
    if first in ("", "#"):
        return base
    if first == "?":
        return origin + path + href
    return origin + path[: path.rfind("/") + 1] + href


def _respell(url: str, encoding: str) -> str | None:
    if url.startswith(_SCHEMES) and "/." not in url and _is_plain(url):
        return url if len(url) <= MAX_PARSED_CHARS else None
    parts = _PARTS.match(url) if len(url) <= MAX_PARSED_CHARS else None
    if not parts or len(parts[2]) > _CACHED_URL_CHARS:
        return None
    origin = _origin(parts[1].lower(), parts[2])
    if origin is None:
        return None
    path = _escape(parts[3].replace("\\", "/"), "utf-8")
    if ";" in path:
        path = _SESSION_IN_PATH.sub("", path)
    if "/." in path:
        path = _without_dot_segments(path)
    url = origin + (path or "/")
    if parts[4]:
        pairs = _escape(parts[4], encoding).split("&")
        if query := "&".join(pair for pair in pairs if not _TRACKING.match(pair)):
            url = f"{url}?{query}"
    return url if len(url) <= MAX_PARSED_CHARS else None


@lru_cache(maxsize=1024)
def _origin(scheme: str, authority: str) -> str | None:
    parts = _HOST_PORT.fullmatch(authority.rpartition("@")[2])
    if not parts:
        return None
    port = int(parts[2] or _DEFAULT_PORTS[scheme])
    try:
        host = _host(parts[1])
    except (ValueError, OSError):
        return None
    if not 0 < port < 65536:
        return None
    return f"{scheme}://{host}" if port == _DEFAULT_PORTS[scheme] else f"{scheme}://{host}:{port}"


def _host(host: str) -> str:
    if host.startswith("[") and host.endswith("]") and "%" not in host:
        return f"[{ipaddress.IPv6Address(host[1:-1])}]"
    host = unquote(host)
    host = host.lower() if host.isascii() else idna.encode(host, uts46=True).decode()
    host = host.removesuffix(".")
    if len(host) > 253 or not _DOMAIN.fullmatch(host):
        raise ValueError(host)
    if _NUMBER.fullmatch(host.rpartition(".")[2]):
        # 0x7f.1 and 2130706433 are 127.0.0.1 to a resolver, so they must be to scope rules too.
        return socket.inet_ntoa(socket.inet_aton(host))
    return host


def _escape(text: str, encoding: str) -> str:
    def respell(found: re.Match[str]) -> str:
        piece = found[0]
        if piece == "%":
            return "%25"
        if piece[0] == "%":
            char = chr(int(piece[1:], 16))
            return char if _UNRESERVED.match(char) else piece.upper()
        codec = "utf-8" if encoding.startswith(("utf-16", "utf-32")) else encoding
        return quote(piece.encode(codec, "xmlcharrefreplace"), safe="")

    return _TO_RESPELL.sub(respell, text) if _TO_RESPELL.search(text) else text


def _without_dot_segments(path: str) -> str:
    kept: list[str] = []
    segments = path.split("/")[1:]
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if segments[-1] in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)


def authority_of(url: str) -> str:
    """Return a normalised URL's host, with its port unless that is 80 or 443."""
    return url.split("/", 3)[2]


def origin_of(url: str) -> str:
    """Return a normalised URL up to its path: the scheme, host and port."""
    return url[: url.index("/", len("https://"))]


def folder_of(url: str) -> str:
    """Return the URL of the folder that holds a normalised URL."""
    path = url.partition("?")[0]
    return path[: path.rfind("/") + 1]


@lru_cache(maxsize=4096)
def registrable_domain(name: str) -> str:
    """Return example.edu.cn for www.example.edu.cn. An IP address is its own domain."""
    if ":" in name or name[-1:].isdigit():
        return name
    if name.endswith(".localhost"):
        return ".".join(name.split(".")[-2:]) if name.count(".") > 1 else "localhost"
    return _public_suffixes()(name).top_domain_under_public_suffix or ".".join(name.split(".")[-2:])


@lru_cache(maxsize=1)
def _public_suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    # The list that ships with the package: nothing is downloaded or cached.
    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


MAX_URL_CHARS = 2083
