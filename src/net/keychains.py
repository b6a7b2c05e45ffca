"""What macOS trusts and denies for TLS servers, as its `security` program reports it.

The user, the administrator and the system each have a list of trust settings: rules, by the
SHA-1 of a certificate. Apple documents them under `SecTrustSettingsCopyTrustSettings`. A rule with
no policy is for every purpose, one with no result trusts, and an empty list trusts for everything.

A set of roots can't hold a rule for one host or one program. So such a rule may deny, but it
never trusts. We run a program since Apple's frameworks may crash a process that was forked.
"""

import hashlib
import plistlib
import re
import ssl
import subprocess
import tempfile
from pathlib import Path
from typing import Any

_Rule = dict[str, Any]

_SECURITY = "/usr/bin/security"
_APPLE_ROOTS = "/System/Library/Keychains/SystemRootCertificates.keychain"
_MACHINE_KEYCHAIN = "/Library/Keychains/System.keychain"
_TIMEOUT_S = 10
_TRUST_ROOT, _TRUST_AS_ROOT, _DENY = 1, 2, 3  # SecTrustSettingsResult
_SIGNS_CERTIFICATES = 8  # a bit of SecTrustSettingsKeyUsage
_SSL_POLICY = bytes.fromhex("2a864886f763640103")  # 1.2.840.113635.100.1.3
_NARROWING_KEYS = ("kSecTrustSettingsPolicyString", "kSecTrustSettingsApplication")
_PEM = re.compile(r"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)


def fingerprint(certificate: bytes) -> str:
    return hashlib.sha1(certificate, usedforsecurity=False).hexdigest().upper()


def macos_trust() -> tuple[list[bytes], set[str]]:
    """The certificates that someone trusts, and the fingerprints that someone denies."""
    apple_roots = _certificates(_APPLE_ROOTS)
    if not apple_roots:
        raise OSError(f"{_APPLE_ROOTS} gave no certificate")
    # Apple's roots need no rule, though the system's list may narrow or deny one.
    system: dict[str, list[_Rule]] = {fingerprint(root): [] for root in apple_roots}
    trusted, denied = set(), set()
    for settings in (_settings(), _settings("-d"), system | _settings("-s")):
        for name, rules in settings.items():
            for rule in filter(_is_for_tls_servers, rules or [{}]):
                result = rule.get("kSecTrustSettingsResult", _TRUST_ROOT)
                if result == _DENY:
                    denied.add(name)
                elif result in (_TRUST_ROOT, _TRUST_AS_ROOT) and _is_for_every_site(rule):
                    trusted.add(name)
    # With no keychain named, it reads the user's search list.
    known = apple_roots + _certificates(_MACHINE_KEYCHAIN) + _certificates()
    return [certificate for certificate in known if fingerprint(certificate) in trusted], denied


def _is_for_tls_servers(rule: _Rule) -> bool:
    # Clients have the same policy as servers, under another name.
    policy = rule.get("kSecTrustSettingsPolicy", _SSL_POLICY)
    name = rule.get("kSecTrustSettingsPolicyName", "sslServer")
    return (policy, name) == (_SSL_POLICY, "sslServer")


def _is_for_every_site(rule: _Rule) -> bool:
    may_sign = rule.get("kSecTrustSettingsKeyUsage", _SIGNS_CERTIFICATES) & _SIGNS_CERTIFICATES
    return bool(may_sign) and rule.keys().isdisjoint(_NARROWING_KEYS)


def _certificates(*keychain: str) -> list[bytes]:
    listing = _security("find-certificate", "-a", "-p", *keychain).stdout
    return [ssl.PEM_cert_to_DER_cert(pem) for pem in _PEM.findall(listing)]


def _settings(*domain: str) -> dict[str, list[_Rule]]:
    """The user's, or with `-d` the administrator's, or with `-s` the system's."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "trust.plist")
        run = _security("trust-settings-export", *domain, str(file))
        # So it says "No Trust Settings were found", in the user's language.
        if run.returncode and "SecTrustSettingsCreateExternalRepresentation" in run.stderr:
            return {}
        if run.returncode:  # going on could miss a denial
            raise OSError(f"{_SECURITY} failed: {run.stderr.strip()}")
        entries = plistlib.loads(file.read_bytes()).get("trustList", {})
    return {name.upper(): entry.get("trustSettings", []) for name, entry in entries.items()}


def _security(*arguments: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            [_SECURITY, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_S,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise OSError(f"{_SECURITY} did not answer in {_TIMEOUT_S} s") from None
