"""A missing intermediate is downloaded, and nothing downloaded can become a root."""

import ssl
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network

import pytest
import trio
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.messages.settings import Policy
from odysseus_web_mcp.net import intermediates, tls
from odysseus_web_mcp.net.certificates import missing_issuer_url, read_intermediates
from odysseus_web_mcp.net.client import HttpRequest
from odysseus_web_mcp.net.dialer import Dialer
from odysseus_web_mcp.net.guard import Guard
from odysseus_web_mcp.net.network import SystemNetwork
from odysseus_web_mcp.net.pool import Pool
from odysseus_web_mcp.net.urls import parse_url
from tests.support.cases import CASES, FOLDER, check_case
from tests.support.launch import Server, environment
from tests.support.sites import Site


def name_of(text):
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])


class Certificate:
    """For 127.0.0.1. Self-signed if it has no `issuer`, whose address is `issuer_url`."""

    def __init__(self, name, issuer=None, issuer_url="", *, is_ca=True, issuer_name=""):
        self.name, self.key = name, ec.generate_private_key(ec.SECP256R1())
        issuer, now = issuer or self, datetime.now(UTC)
        extensions = [
            x509.BasicConstraints(is_ca, None),
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]),
        ]
        if issuer_url:
            method = x509.AuthorityInformationAccessOID.CA_ISSUERS
            access = x509.AccessDescription(method, x509.UniformResourceIdentifier(issuer_url))
            extensions.append(x509.AuthorityInformationAccess([access]))
        builder = x509.CertificateBuilder(
            name_of(issuer_name or issuer.name),
            name_of(name),
            self.key.public_key(),
            x509.random_serial_number(),
            now - timedelta(1),
            now + timedelta(1),
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=False)
        self.x509 = builder.sign(issuer.key, hashes.SHA256())
        self.der, self.pem = map(self.x509.public_bytes, (Encoding.DER, Encoding.PEM))


ROOT, STRANGER = Certificate("Root"), Certificate("Stranger")
MIDDLE = Certificate("Middle", ROOT)


class Rig:
    def __init__(self, folder, issuers, stack):
        self.folder, self.issuers, self._stack = folder, issuers, stack
        self.bundle = folder / "root.pem"
        self.bundle.write_bytes(ROOT.pem)
        guard = Guard(Policy(private_networks=(ip_network("127.0.0.1"),)))
        self.pool = Pool(Dialer(SystemNetwork(), tls.Tls(self.bundle), guard))
        self.client = intermediates.ChainCompletingClient(self.pool, "test")

    def publish(self, data):
        return self.issuers.page(f"/{len(self.issuers.routes)}", data, "application/pkix-cert")

    def site(self, issuer, issuer_url, *also_sent):
        leaf = Certificate("Leaf", issuer, issuer_url, is_ca=False)
        key = leaf.key.private_bytes(
            Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        file = self.folder / "site.pem"
        file.write_bytes(key + b"".join(each.pem for each in (leaf, *also_sent)))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(file)
        site = self._stack.enter_context(Site(tls=context))
        site.page("/", (FOLDER / "article.html").read_bytes(), headers={"Connection": "close"})
        return site

    def get(self, site):
        """The status, or the failure."""

        async def run():
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self.pool.run)
                try:
                    request = HttpRequest(parse_url(site.url), {}, lambda *_: 10**6)
                    return (await self.client.send(request)).status
                except Failure as failure:
                    return failure
                finally:
                    nursery.cancel_scope.cancel()

        return trio.run(run)

    def refusal(self, site):
        failure = self.get(site)
        assert isinstance(failure, Failure) and not site.requests
        assert failure.code == "tls_failure"
        return failure.message


@pytest.fixture
def rig(tmp_path, site, monkeypatch):
    def with_the_flags_of_python_3_13():
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN | ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(tls, "system_context", with_the_flags_of_python_3_13)
    with ExitStack() as stack:
        yield Rig(tmp_path, site, stack)


def test_the_cases_through_the_launcher(rig):
    middle = Certificate("Middle", STRANGER, rig.publish(STRANGER.der))
    sites = {
        "guard-tls-whole-chain": rig.site(MIDDLE, rig.issuers.url + "/unneeded", MIDDLE),
        "tls-short-chain": rig.site(MIDDLE, rig.publish(MIDDLE.der)),
        "guard-tls-unknown-root": rig.site(middle, rig.publish(middle.der)),
    }
    with Server(environment(rig.folder / "data", CA_BUNDLE=rig.bundle)) as server:
        replies = {name: server.fetch(url=site.url) for name, site in sites.items()}
    for name, reply in replies.items():
        check_case(CASES[name], reply)
    assert replies["tls-short-chain"]["success"] and not rig.issuers.hits("/unneeded")


@pytest.mark.parametrize(
    "data",
    [MIDDLE.der, MIDDLE.pem, pkcs7.serialize_certificates([ROOT.x509, MIDDLE.x509], Encoding.DER)],
    ids=["der", "pem", "pkcs7"],
)
def test_an_intermediate_is_downloaded_once(rig, data):
    site = rig.site(MIDDLE, rig.issuers.redirect("/moved", rig.publish(data)))
    assert [rig.get(site), rig.get(site), len(rig.issuers.requests)] == [200, 200, 2]


@pytest.mark.parametrize("sends_lower", [False, True])
def test_a_chain_is_followed_up_to_its_root(rig, sends_lower):
    lower = Certificate("Lower", MIDDLE, rig.publish(MIDDLE.der))
    assert rig.get(rig.site(lower, rig.publish(lower.der), *[lower] * sends_lower)) == 200
    assert len(rig.issuers.requests) == 2 - sends_lower


UNDER_STRANGER = Certificate("Middle", STRANGER)
FORGED = Certificate("Middle", STRANGER, issuer_name="Root")
NAMED_AS_ROOT = Certificate("Root")
SPELLED_TWO_WAYS = Certificate("Stranger", issuer_name=" STRANGER")  # one name, to OpenSSL
NOT_A_CA = Certificate("Someone", ROOT, is_ca=False)
TRUST_MARK = bytes.fromhex("300c300a06082b06010505070301")  # OpenSSL's "trusted for servers"
MARKED_PEM = ssl.DER_cert_to_PEM_cert(UNDER_STRANGER.der + TRUST_MARK)


def with_algorithm_parameter(certificate, parameter):
    """Nothing checks a root's own signature, so the algorithm beside it may hold anything."""
    algorithm = bytes.fromhex(f"06032a0304{parameter}")
    signature = b"\0" + certificate.x509.signature
    fields = certificate.x509.tbs_certificate_bytes + bytes([0x30, len(algorithm)]) + algorithm
    fields += bytes([3, len(signature)]) + signature
    return b"\x30\x82" + len(fields).to_bytes(2) + fields


WAYS_TO_BECOME_A_ROOT = {
    **{
        f"with {what}, which OpenSSL encodes anew": (
            SPELLED_TWO_WAYS,
            with_algorithm_parameter(SPELLED_TWO_WAYS, parameter),
        )
        for what, parameter in [("a string in parts", "2403040100"), ("padding bits", "030207ff")]
    },
    "self-signed": (STRANGER, STRANGER.der),
    "self-signed under the name of a trusted root": (NAMED_AS_ROOT, NAMED_AS_ROOT.der),
    "self-signed with its name spelled two ways": (SPELLED_TWO_WAYS, SPELLED_TWO_WAYS.der),
    "the end of a partial chain": (UNDER_STRANGER, UNDER_STRANGER.der),
    "with its own root in the file": (UNDER_STRANGER, UNDER_STRANGER.pem + STRANGER.pem),
    "beside a true intermediate": (UNDER_STRANGER, MIDDLE.pem + UNDER_STRANGER.pem),
    "falsely naming a trusted issuer": (FORGED, FORGED.der),
    "a site's certificate as issuer": (NOT_A_CA, NOT_A_CA.der),
    "marked as trusted in DER": (UNDER_STRANGER, UNDER_STRANGER.der + TRUST_MARK),
    "marked as trusted in PEM": (UNDER_STRANGER, MARKED_PEM.replace(" CERT", " TRUSTED CERT")),
}


@pytest.mark.parametrize("way", WAYS_TO_BECOME_A_ROOT)
def test_a_downloaded_certificate_never_becomes_a_root(rig, way):
    issuer, data = WAYS_TO_BECOME_A_ROOT[way]
    site = rig.site(issuer, rig.publish(data))
    rig.refusal(site)
    assert rig.issuers.requests or issuer is NAMED_AS_ROOT  # whose signature fails at once
    rig.refusal(site)
    rig.refusal(rig.site(issuer, ""))
    assert rig.get(rig.site(MIDDLE, rig.publish(MIDDLE.der))) == 200
    assert trio.run(rig.pool.dialer.tls.load).get_ca_certs(binary_form=True) == [ROOT.der]


def test_the_download_passes_the_guard(rig, forbidden):
    for url in (forbidden.url, rig.issuers.redirect("/away", forbidden.url)):
        message = rig.refusal(rig.site(MIDDLE, url))
        assert "incomplete" in message and "WEB_MCP_ALLOW_PRIVATE" in message
    assert not forbidden.connections


def test_the_download_is_bounded(rig, monkeypatch):
    assert "too large" in rig.refusal(rig.site(MIDDLE, rig.publish(MIDDLE.pem * 1000)))
    assert "HTTP 302" in rig.refusal(rig.site(MIDDLE, rig.issuers.redirect("/loop", "/loop")))
    assert "incomplete" in rig.refusal(rig.site(MIDDLE, rig.publish(b"<html>")))
    issuer, url = ROOT, ""
    for number in range(6):
        issuer = Certificate(f"Middle {number}", issuer, url)
        url = rig.publish(issuer.der)
    rig.issuers.requests.clear()
    rig.refusal(rig.site(issuer, url))
    assert len(rig.issuers.requests) == intermediates.MAX_DOWNLOADS
    monkeypatch.setattr(intermediates, "_DOWNLOAD_S", 0.05)
    silent = rig.issuers.route("/silent", lambda request: request.hang())
    assert "No answer" in rig.refusal(rig.site(MIDDLE, silent))


WITH_ADDRESS = Certificate("Leaf", MIDDLE, "http://ca.example/1.der")


@pytest.mark.filterwarnings("ignore")
@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(0, 300), st.integers(0, 255))
def test_a_damaged_certificate_raises_nothing(place, byte):
    damaged = WITH_ADDRESS.der[:place] + bytes([byte]) + WITH_ADDRESS.der[place + 1 :]
    assert missing_issuer_url([damaged, MIDDLE.der])[:4].lower() in ("", "http")
    assert read_intermediates(damaged) in ([], [damaged])
