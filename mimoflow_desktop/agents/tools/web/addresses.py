"""Which network addresses are the public internet."""

import ipaddress

# A local proxy that takes over DNS hands these out for every site.
PROXY_RANGE = ipaddress.ip_network("198.18.0.0/15")
NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_public(text: str, *, from_name: bool) -> bool:
    """`from_name` tells an address that a host name resolved to from one that was written out."""
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return (from_name and address in PROXY_RANGE) or (address.is_global and not address.is_multicast)
