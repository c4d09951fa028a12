"""Which addresses a link may lead to."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_network

Address = IPv4Address | IPv6Address

_TRANSLATED = ip_network("64:ff9b::/96")  # an IPv4 address, as a network with only IPv6 sees it
_UNICAST = ip_network("2000::/3")
_SEEMINGLY_GLOBAL = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))  # the last is Azure's own


def is_public(address: Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and not any(address in net for net in _SEEMINGLY_GLOBAL)
    if address in _TRANSLATED:
        return is_public(IPv4Address(address.packed[-4:]))
    if inner := address.ipv4_mapped or address.sixtofour:
        return is_public(inner)
    return address in _UNICAST and address.is_global


class AddressGuard:
    """Lets through what is public, and the hosts, `*.domains`, addresses and networks that the operator names."""

    def __init__(self, allowed: Iterable[str] = ()) -> None:
        self._names = set()
        self._networks = []
        for entry in allowed:
            try:
                self._networks.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                self._names.add(entry.lower().rstrip("."))

    def names(self, host: str, port: int) -> bool:
        host = host.lower().rstrip(".")
        domains = (f"*{host[place:]}" for place, character in enumerate(host) if character == ".")
        return any(self._names & {name, f"{name}:{port}"} for name in (host, *domains))

    def admits(self, address: Address) -> bool:
        return is_public(address) or any(address in network for network in self._networks)
