"""Private keys, certificates and authorised SSH keys, also inside programs."""

import re
from collections import Counter
from collections.abc import Iterator

from ..elf import MAGIC
from ..tree import Tree
from . import Finding

# A library that merely knows these labels has no Base64 behind them.
PEM = re.compile(
    rb"-----BEGIN ((?:[A-Z0-9]+ )?PRIVATE KEY|CERTIFICATE)-----\s+"
    rb"((?:[\w-]+: [^\n]*\s+){0,4})[A-Za-z0-9+/=\s]{60,20000}-----END \1-----"
)
DER_KEY = re.compile(
    rb"\x30(\x82..|\x81.|[\x20-\x7f])\x02\x01(\x00(\x02[\x41\x81\x82]|\x30.\x06)|\x01\x04[\x20\x30\x42])",
    re.DOTALL,
)
DROPBEAR_KEY = re.compile(rb"\0\0\0.(ssh-(rsa|dss|ed25519)|ecdsa-sha2-nistp\d+)\0\0", re.DOTALL)
SSH_KEY = re.compile(rb"^[^#\n]*\b(ssh-\w+|ecdsa-[\w-]+) AAAA", re.MULTILINE)
TRUST_STORE = re.compile(r"/ca-certificates|/ca-bundle|/cacert|^/etc/ssl/certs/")
MIN_BUNDLE = 5  # So many certificates in one file are no chain.
MIN_STORE = 12  # Or in one folder.
# These libraries carry keys for their self-tests, and so does a program that includes one.
TLS_LIBRARY = re.compile(r"/lib(mbed(tls|x509|crypto)|polarssl|wolfssl|cyassl|gnutls)\b[^/]*$")
TEST_AUTHORITY = re.compile(r"Issued by .*(PolarSSL|Polarssl|wolfssl|Sawtooth)")


def _certificate(path: str, encoded: bytes) -> Iterator[Finding]:
    from cryptography import x509  # Slow to load, and most images have no certificate.

    load = x509.load_der_x509_certificate if encoded[0] == 0x30 else x509.load_pem_x509_certificate
    try:
        certificate = load(encoded)
        subject, issuer = certificate.subject.rfc4514_string(), certificate.issuer.rfc4514_string()
        expiry = certificate.not_valid_after.date()
    except (ValueError, x509.InvalidVersion):
        return
    signer = "Self-signed" if subject == issuer else f"Issued by {issuer}"
    detail = f"{signer}; valid until {expiry}."
    yield Finding("certificate", "info", f"Certificate for {subject}", path, detail)


def _certificates_in(data: bytes) -> list[bytes]:
    if data[:2] == data[4:6] == b"\x30\x82":
        return [data]
    return [block[0] for block in PEM.finditer(data) if block[1] == b"CERTIFICATE"]


def _private_keys(path: str, data: bytes) -> Iterator[Finding]:
    for block in PEM.finditer(data):
        if block[1] != b"CERTIFICATE":
            locked = b"ENCRYPTED" in block[1] + block[2]
            title = "Private key, with a passphrase" if locked else "Private key"
            severity = "medium" if locked else "high"
            yield Finding("private_key", severity, title, path, f"PEM, at byte {block.start()}.")
    if DER_KEY.match(data):
        yield Finding("private_key", "high", "Private key", path, "DER.")
    elif DROPBEAR_KEY.match(data):
        yield Finding("private_key", "high", "Private key", path, "A Dropbear host key.")


def _has_test_data(path: str, data: bytes, certificates: list[bytes]) -> bool:
    if not data.startswith(MAGIC):
        return False
    found = (one for encoded in certificates[:20] for one in _certificate(path, encoded))
    return bool(TLS_LIBRARY.search(path)) or any(TEST_AUTHORITY.match(f.detail) for f in found)


def examine(tree: Tree) -> Iterator[Finding]:
    certificates: dict[str, list[bytes]] = {}
    for path, entry in tree.files():
        found = _certificates_in(entry.data)
        if _has_test_data(path, entry.data, found):
            continue
        if found:
            certificates[path] = found
        yield from _private_keys(path, entry.data)
        if "authorized_keys" in path and SSH_KEY.search(entry.data):
            yield Finding("authorized_key", "high", "An SSH key may log in to every device", path)
    in_folder = Counter(path.rpartition("/")[0] for path in certificates)
    trusted: set[bytes] = set()
    for path, found in certificates.items():
        is_store = len(found) >= MIN_BUNDLE or in_folder[path.rpartition("/")[0]] >= MIN_STORE
        if is_store or TRUST_STORE.search(path):
            trusted.update(found)
        else:
            yield from (one for encoded in found for one in _certificate(path, encoded))
    if trusted:
        title = f"{len(trusted)} trusted certificate authorit{'y' if len(trusted) == 1 else 'ies'}"
        yield Finding("trust_store", "info", title, "/")
