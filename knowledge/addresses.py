"""Decides which network addresses a URL may lead to."""

import ipaddress
import socket
from urllib.parse import urlsplit

from signatures.errors import InputError

PORTS = {"http": 80, "https": 443}
# Gateways deliver these IPv6 addresses to the IPv4 address in their last 32 bits.
_WRAPPED = [ipaddress.ip_network(net) for net in ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")]

Origin = tuple[str, str, int]


class FetchError(InputError):
    """A URL that could not, or may not, be fetched. `status` is the HTTP status, if there was one."""

    def __init__(self, reason: str, status: int = 0, wait: float | None = None) -> None:
        super().__init__(reason)
        self.status, self.wait = status, wait


def is_url(spec: str) -> bool:
    return spec.lower().startswith(("http://", "https://"))


def origin(url: str) -> Origin:
    try:
        parts = urlsplit(url)
        if parts.scheme in PORTS and parts.hostname:
            return parts.scheme, parts.hostname, parts.port or PORTS[parts.scheme]
    except ValueError:
        pass
    raise FetchError("it is not a valid http or https address")


def is_loopback(host: str) -> bool:
    """Decided without a look-up, since a look-up itself leaves the machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if any(ip in net for net in _WRAPPED):
            ip = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF)
        elif ip.is_site_local or ip.sixtofour:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def public_addresses(host: str, port: int) -> list[str]:
    """The host's addresses, if all are public. Connect to these: a second look-up could answer differently."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise FetchError(f"the host {host} was not found") from None
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not all(map(is_public, addresses)):
        raise FetchError(f"{host} is a private address")
    return addresses
