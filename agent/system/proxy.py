"""Which proxy, if any, a request goes through."""

from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from agent.errors import MulloverError

_SCHEMES = ("http", "https", "socks5", "socks5h")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def proxy_for(url: str, setting: str | None) -> str | None:
    """The setting if there is one, where `none` means no proxy; otherwise what the usual variables say."""
    if setting:
        return None if setting.lower() == "none" else _checked(setting)
    address = urlsplit(url)
    host = address.netloc.rpartition("@")[2]
    if address.hostname in _LOOPBACK or proxy_bypass(host):
        return None
    proxies = getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    return _checked(proxy) if proxy else None


def _checked(proxy: str) -> str:
    scheme, _, rest = proxy.rpartition("://")
    # Desktop proxy programs export `socks://` for SOCKS5, and curl takes a bare host:port as HTTP.
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme.lower())
    try:
        address = urlsplit(f"//{rest}")
        usable = scheme in _SCHEMES and address.hostname and address.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise MulloverError(
            "A proxy must look like http://host:port or socks5://user:password@host:port, or be `none`. "
            "Check the proxy settings, and HTTP_PROXY, HTTPS_PROXY and ALL_PROXY."
        )
    return f"{scheme}://{rest}"


def passwords_in(*urls: str | None) -> list[str]:
    """The passwords of those addresses that have one, both as written and decoded."""
    logins = [url.split("://", 1)[-1].rpartition("@")[0] for url in urls if url]
    passwords = [login.partition(":")[2] for login in logins]
    return [form for password in passwords if password for form in (password, unquote(password))]
