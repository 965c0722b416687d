"""Who is asking, as far as the network and the host name that was asked for can tell."""

import hmac
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple
from urllib.parse import urlsplit
from wsgiref.types import WSGIEnvironment

from indexer.store.settings import Settings

VISITOR_BITS = 12
"""So few that a million IPv4 addresses share each number, even for one who has the key."""

_CACHED_VISITORS = 4096
_MAX_HOPS = 16
_MAX_HOSTS_LENGTH = 600
_RELAY_HEADERS = frozenset(
    "HTTP_" + name.upper().replace("-", "_")
    for name in (
        "CF-Connecting-IP",
        "Client-IP",
        "Forwarded",
        "True-Client-IP",
        "Via",
        "X-Client-IP",
        "X-Forwarded-For",
        "X-Forwarded-Host",
        "X-Forwarded-Port",
        "X-Forwarded-Prefix",
        "X-Forwarded-Proto",
        "X-Forwarded-Server",
        "X-Original-Forwarded-For",
        "X-Real-IP",
    )
)

Address = IPv4Address | IPv6Address


class Visitor(NamedTuple):
    number: int  # tells visitors apart in the logs and throttles
    insider: bool  # may see internal pages
    monitor: bool  # may read /metrics
    via_known_proxy: bool


class Visitors:
    """Identifies visitors under one version of the settings."""

    def __init__(self, settings: Settings, key: bytes) -> None:
        self.settings = settings
        self._key = key
        self._cached = lru_cache(_CACHED_VISITORS)(self._identify)

    def identify(self, environ: WSGIEnvironment) -> Visitor:
        peer = environ.get("REMOTE_ADDR", "")
        hosts = environ.get("HTTP_HOST", "")
        if not _is_relayed(environ):
            return self._cached(peer, None, hosts[:_MAX_HOSTS_LENGTH])
        if forwarded_host := environ.get("HTTP_X_FORWARDED_HOST"):
            hosts += "," + forwarded_host
        hops = environ.get("HTTP_X_FORWARDED_FOR", "").split(",")[-_MAX_HOPS:]
        return self._cached(
            peer, tuple(hop.strip()[:64] for hop in hops), hosts[:_MAX_HOSTS_LENGTH]
        )

    def _identify(self, peer: str, hops: tuple[str, ...] | None, hosts: str) -> Visitor:
        address = _parse(peer)
        is_known = hops is None
        via_known_proxy = not is_known and self._is_in(address, "web.proxies")
        # Each proxy appends the address that it heard from, so belief runs from the right.
        for hop in reversed(hops or ()):
            if not self._is_in(address, "web.proxies"):
                break
            address, is_known = _parse(hop), True
        is_local = address is not None and address.is_loopback
        is_named = len(hosts) < _MAX_HOSTS_LENGTH and all(
            self._is_our_host(_host_name(host), is_local) for host in hosts.split(",")
        )
        may_monitor = is_known and self._is_in(address, "web.metrics_networks")
        return Visitor(
            number=self._number(address),
            insider=is_known and is_named and self._is_in(address, "privacy.networks"),
            monitor=may_monitor and (is_named or not is_local),
            via_known_proxy=via_known_proxy,
        )

    def _is_our_host(self, name: str, is_from_this_machine: bool) -> bool:
        """Anyone's name can be made to lead here, as in DNS rebinding, so ours must be listed.

        An IP address cannot. But if this machine asks for any but its own loopback address, it is
        relaying for someone else, as a port forward does.
        """
        if name in self.settings["privacy.hosts"] or f".{name}".endswith(".localhost"):
            return True
        address = _parse(name)
        return address is not None and (
            address.is_loopback or address.is_unspecified or not is_from_this_machine
        )

    def _is_in(self, address: Address | None, setting: str) -> bool:
        networks: Iterable[str] = self.settings[setting]
        return address is not None and any(address in ip_network(each) for each in networks)

    def _number(self, address: Address | None) -> int:
        # One IPv6 machine may use any address in its /64.
        network = address.packed[:8] if address else b""
        digest = hmac.digest(self._key, b"visitor" + network, "sha256")
        return int.from_bytes(digest) % (1 << VISITOR_BITS)


def _is_relayed(environ: WSGIEnvironment) -> bool:
    if not environ.keys().isdisjoint(_RELAY_HEADERS):
        return True
    # A bare nginx proxy_pass adds no header, but speaks as no browser does.
    return environ["SERVER_PROTOCOL"] == "HTTP/1.0" and environ.get("HTTP_CONNECTION") == "close"


def _host_name(authority: str) -> str:
    """Return a host without its port, its brackets or a last dot."""
    try:
        return (urlsplit("//" + authority.strip()).hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _parse(text: str) -> Address | None:
    """Some proxies give an address with its port, as 10.1.1.1:51234 or [fd00::1]:51234."""
    has_port = text.startswith("[") or text.count(":") == 1
    try:
        address = ip_address(_host_name(text) if has_port else text)
    except ValueError:
        return None
    return (address.ipv4_mapped if isinstance(address, IPv6Address) else None) or address
