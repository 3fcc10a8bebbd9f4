"""Which addresses a location from chat may reach."""

import socket
from collections.abc import Collection
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from core.errors import FootnoteError

_GLOBAL_IPV6 = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Clouds serve a machine's metadata here, though the addresses count as global.
_CLOUD_INTERNAL = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        inner = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else address.ipv4_mapped
        if inner := inner or address.sixtofour:
            return is_public(inner)
        return address in _GLOBAL_IPV6 and address.is_global
    return address.is_global and not address.is_multicast and not any(address in n for n in _CLOUD_INTERNAL)


def permitted_addresses(host: str, port: int, allowed: Collection[str]) -> list[str]:
    """Connect to these very addresses: asked again, the name might lead somewhere else."""
    found = [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if host.lower().rstrip(".") in {name.lower().rstrip(".") for name in allowed}:
        return found
    if permitted := [address for address in found if _is_permitted(ip_address(address), allowed)]:
        return permitted
    raise FootnoteError(
        f"{host} is not a public address; this bot's owner can allow it in FOOTNOTE_ALLOWED_HOSTS."
    )


def _is_permitted(address: IPv4Address | IPv6Address, allowed: Collection[str]) -> bool:
    for item in allowed:
        with suppress(ValueError):  # it is a name
            if address in ip_network(item, strict=False):
                return True
    return is_public(address)
