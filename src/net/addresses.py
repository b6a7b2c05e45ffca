"""Which addresses are public.

`ipaddress`'s `is_global` passes multicast, NAT64, 6to4 and more, and varies with the Python
version, so the rule is our own table, from the IANA special-purpose registries. It errs toward
refusal: the few anycast services inside these blocks serve no web pages.
"""

from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Address = IPv4Address | IPv6Address

VPN_STAND_INS = IPv4Network("198.18.0.0/15")

_SPECIAL = [
    (ip_network(block), purpose)
    for block, purpose in {
        "0.0.0.0/8": "this-network",
        "10.0.0.0/8": "private",
        "100.64.0.0/10": "carrier-grade NAT",
        "127.0.0.0/8": "loopback",
        "168.63.129.16/32": "cloud platform",  # Azure's host agent, outside the registries
        "169.254.0.0/16": "link-local",
        "172.16.0.0/12": "private",
        "192.0.0.0/24": "protocol assignment",
        "192.0.2.0/24": "documentation",
        "192.31.196.0/24": "AS112",
        "192.52.193.0/24": "multicast tunnelling",
        "192.88.99.0/24": "6to4 relay",
        "192.168.0.0/16": "private",
        "192.175.48.0/24": "AS112",
        "198.18.0.0/15": "benchmarking",
        "198.51.100.0/24": "documentation",
        "203.0.113.0/24": "documentation",
        "224.0.0.0/4": "multicast",
        "240.0.0.0/4": "reserved",
        "::1/128": "loopback",
        "2001::/23": "protocol assignment",  # Teredo among them
        "2001:db8::/32": "documentation",
        "2002::/16": "6to4",
        "2620:4f:8000::/48": "AS112",
        "3ffe::/16": "reserved",
        "3fff::/20": "documentation",
        "fc00::/7": "private",
        "fe80::/10": "link-local",
        "ff00::/8": "multicast",
    }.items()
]
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_CARRY_IPV4 = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))


def as_address(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def unwrap(address: Address) -> Address:
    """The IPv4 address that an IPv4-mapped or NAT64 address leads to."""
    if any(address in block for block in _CARRY_IPV4):
        return IPv4Address(int(address) & 0xFFFF_FFFF)
    return address


def special_use(address: Address) -> str | None:
    """What the address is set aside for, or None if it is public."""
    address = unwrap(address)
    for block, purpose in _SPECIAL:
        if address in block:
            return purpose
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return "reserved"
    return None
