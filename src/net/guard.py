"""The rules on destinations. No I/O: `dialer` applies them to every connection."""

from collections.abc import Iterable

from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.settings import Policy
from odysseus_web_mcp.net.addresses import VPN_STAND_INS, Address, as_address, special_use, unwrap
from odysseus_web_mcp.text.urls import is_within

_LOCAL_SUFFIXES = ("localhost", "local", "localdomain", "internal", "home.arpa", "lan")


def is_local_name(host: str) -> bool:
    """A name that can only mean something on the user's own network."""
    return is_within(host, _LOCAL_SUFFIXES) or "." not in host.rstrip(".")


class Guard:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def domain_refusal(self, host: str) -> str | None:
        if is_within(host, self._policy.block_domains):
            return f"{host} is refused by WEB_MCP_BLOCK_DOMAINS."
        if self._policy.allow_domains and not is_within(host, self._policy.allow_domains):
            return f"{host} is not in WEB_MCP_ALLOW_DOMAINS."
        return None

    def check_domain(self, host: str) -> None:
        refusal = self.domain_refusal(host)
        if refusal:
            raise _blocked(f"{refusal} Use another source, or ask the user to change that setting.")

    def check_host(self, host: str) -> None:
        """All that can be judged without a look-up."""
        self.check_domain(host)
        address = as_address(host)
        if address:
            self.check_addresses(host, [address])
        elif is_within(host, _LOCAL_SUFFIXES) and not self._policy.private_networks:
            self.check_unresolved(host)

    def check_unresolved(self, host: str) -> None:
        """For a name whose addresses we can't see."""
        if is_local_name(host) and not self._trusts(host):
            raise _blocked(f"{host} is a name on a private network. {_way_out(host)}")

    def check_addresses(self, host: str, addresses: Iterable[Address]) -> None:
        """One bad answer refuses the host: a mixed reply is how rebinding attacks begin."""
        for address in addresses:
            if self.admits(host, address):
                continue
            named = as_address(host) is None
            subject = f"{host} resolves to {address}, which" if named else str(address)
            reason = f"{subject} is not a public address ({special_use(address)})."
            if named and unwrap(address) in VPN_STAND_INS:
                raise _blocked(
                    f"{reason} A VPN or proxy app may be answering DNS with stand-in addresses: "
                    f"if so, the user can set WEB_MCP_ALLOW_PRIVATE={VPN_STAND_INS}."
                )
            raise _blocked(f"{reason} {_way_out(host)}")

    def admits(self, host: str, address: Address) -> bool:
        return (
            special_use(address) is None
            or self._trusts(host)
            or any(unwrap(address) in network for network in self._policy.private_networks)
        )

    def _trusts(self, host: str) -> bool:
        return host.rstrip(".") in self._policy.private_hosts


def _way_out(host: str) -> str:
    return f"Only public sites are read, unless the user adds {host} to WEB_MCP_ALLOW_PRIVATE."


def _blocked(message: str) -> Failure:
    return Failure(Code.BLOCKED_DESTINATION, message)
