"""Where a host name leads, and whether that is on the public internet."""

import socket
from ipaddress import IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")


def look_up(name: str) -> list[str]:
    """Return a host's addresses, public ones alone if it has any; none if it has no record."""
    if name.endswith(".localhost"):  # RFC 6761: loopback, whatever a name server says
        return ["127.0.0.1"]
    try:
        found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    addresses = sorted({str(entry[4][0]) for entry in found}, key=lambda ip: (":" in ip, ip))
    return [address for address in addresses if not is_private(address)] or addresses


def is_private(address: str) -> bool:
    """Tell whether an address is loopback, link-local, intranet or otherwise not public."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = ip_address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip
    return not ip.is_global or ip.is_multicast
