"""Finds the proxy that the environment names for a service."""

import ipaddress
import urllib.request
from urllib.parse import SplitResult, unquote, urlsplit

import urllib3


def proxy_for(url: SplitResult) -> tuple[str, dict[str, str]] | None:
    """The proxy's URL, and the headers that carry its password. A service on this machine has no proxy."""
    named = urllib.request.getproxies().get(url.scheme)
    if not named or _is_loopback(url.hostname or "") or urllib.request.proxy_bypass(url.netloc):
        return None
    proxy = urlsplit(named if "://" in named else f"http://{named}")
    if proxy.scheme != "http" or not proxy.hostname:
        # The value is not shown, since it may hold a password.
        raise ValueError(
            f"{url.scheme.upper()}_PROXY must be like http://proxy:3128; change it, or add {url.hostname} to NO_PROXY"
        )
    user = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}" if proxy.username else None
    headers = urllib3.make_headers(proxy_basic_auth=user and user.encode().decode("latin-1"))
    return f"http://{proxy.netloc.rpartition('@')[2]}", headers


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
