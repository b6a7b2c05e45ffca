"""What macOS and Windows trust, on stand-ins for their stores."""

import plistlib
import ssl
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hashes

from odysseus_web_mcp.net import roots, tls
from tests.net.test_intermediates import Certificate, rig  # noqa: F401

PUBLIC, COMPANY = Certificate("Public"), Certificate("Company")
BRANCH = Certificate("Branch", COMPANY)
SERVERS, MAIL = "1.3.6.1.5.5.7.3.1", "1.3.6.1.5.5.7.3.4"
SSL = {"Policy": bytes.fromhex("2a864886f763640103"), "PolicyName": "sslServer"}
SMIME = {"Policy": bytes.fromhex("2a864886f763640108")}
DENY = {"Result": 3}


@pytest.fixture
def system(monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)

    def use(platform):
        monkeypatch.setattr(tls, "system_context", lambda: roots.system_context(platform))
        return set(tls.system_context().get_ca_certs(binary_form=True))

    return use


@pytest.fixture
def windows(system, monkeypatch):
    def use(purposes=True, **stores):
        def read(name):
            entries = [(each.der, "x509_asn", purposes) for each in stores.get(name, [])]
            return [(b"damaged", "x509_asn", True), *entries]

        monkeypatch.setattr(ssl, "enum_certificates", read, raising=False)
        return system("win32")

    return use


@pytest.fixture
def macos(system, monkeypatch):
    def use(complaint="SecTrustSettingsCreateExternalRepresentation: Nichts gefunden.", **domains):
        def security(command, **_):
            if command[1] == "find-certificate":
                held = [PUBLIC] if "SystemRoot" in command[-1] else [COMPANY, BRANCH]
                pem = b"".join(each.pem for each in held).decode()
                return subprocess.CompletedProcess(command, 0, pem, "")
            domain = {"-d": "admin", "-s": "apple"}.get(command[2], "user")
            if domain not in domains:
                return subprocess.CompletedProcess(command, 1, "", complaint)
            certificate, *rules = domains[domain]
            rules = [{f"kSecTrustSettings{key}": rule[key] for key in rule} for rule in rules]
            name = certificate.x509.fingerprint(hashes.SHA1()).hex().upper()
            entry = {"trustSettings": rules} if rules else {}
            Path(command[-1]).write_bytes(plistlib.dumps({"trustList": {name: entry}}))
            return subprocess.CompletedProcess(command, 0, "", "")

        monkeypatch.setattr(subprocess, "run", security)
        return system("darwin")

    return use


def test_windows_trusts_its_roots_for_servers_and_nothing_else(windows):
    assert windows(ROOT=[PUBLIC], MY=[COMPANY], CA=[COMPANY]) == {PUBLIC.der}
    assert windows(ROOT=[PUBLIC, COMPANY], Disallowed=[PUBLIC]) == {COMPANY.der}
    assert windows({SERVERS, MAIL}, ROOT=[COMPANY]) == {COMPANY.der}
    assert windows({MAIL}, ROOT=[COMPANY]) == set()


@pytest.mark.parametrize("domain", ["user", "admin"])
@pytest.mark.parametrize(
    ("rules", "is_trusted"),
    [
        ([], True),
        ([SSL], True),
        ([{"Result": 1, "KeyUsage": -1}], True),
        ([SMIME | DENY, SSL | {"Result": 1, "AllowedError": -2147409654}], True),
        ([SMIME], False),
        ([SSL | {"PolicyName": "sslClient"}], False),
        ([SSL | {"PolicyString": "one.example"}], False),
        ([SSL | {"Application": b"Mail"}], False),
        ([SSL | {"KeyUsage": 1}], False),
        ([SSL | {"Result": 4}], False),
        ([{}, SSL | DENY], False),
    ],
)
def test_macos_trusts_a_company_root_only_for_tls_servers(macos, domain, rules, is_trusted):
    assert (COMPANY.der in macos(**{domain: [COMPANY, *rules]})) == is_trusted


def test_on_macos_a_denial_in_any_domain_wins(macos):
    assert macos() == macos(user=[PUBLIC, SMIME | DENY]) == {PUBLIC.der}
    for domain in ("user", "admin", "apple"):
        assert macos(**{domain: [PUBLIC, SSL | DENY]}) == set()
    assert macos(user=[COMPANY], admin=[COMPANY, DENY]) == {PUBLIC.der}


def test_settings_that_cannot_be_read_are_not_taken_for_none(macos):
    with pytest.raises(OSError, match="No space"):
        macos("No space left")


def test_macos_can_trust_an_intermediate_as_a_root(macos, rig):  # noqa: F811
    macos(admin=[BRANCH, SSL | {"Result": 2}])
    assert rig.get(rig.site(BRANCH, "")) == 200


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_a_denied_intermediate_is_refused_under_a_trusted_root(macos, windows, rig, platform):  # noqa: F811
    if platform == "darwin":
        macos(admin=[COMPANY], user=[BRANCH, DENY])
    else:
        windows(ROOT=[COMPANY], Disallowed=[BRANCH])
    assert rig.get(rig.site(COMPANY, "")) == 200
    rig.refusal(rig.site(BRANCH, "", BRANCH))
    rig.refusal(rig.site(BRANCH, rig.publish(BRANCH.der)))
