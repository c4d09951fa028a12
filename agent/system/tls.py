"""The certificates that outgoing connections trust."""

import ssl
from functools import cache

import httpx2


@cache
def tls_context() -> ssl.SSLContext:
    """One for all clients, since reading the certificates is slow. It honours SSL_CERT_FILE and SSL_CERT_DIR."""
    return httpx2.create_ssl_context()
