"""Opens connections to the service, straight or through the proxy that the environment names."""

import base64
import ipaddress
import urllib.request
from http.client import HTTPConnection, HTTPSConnection
from ssl import SSLContext
from urllib.parse import SplitResult, unquote, urlsplit

_CONNECT_SECONDS = 10


class Connector:
    """Follows `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. A service on this machine is always called straight.

    Attributes:
        prefix: what comes before a route in a request line.
        headers: what each request must carry for the proxy.
        description: the service's address for a message, with the proxy's if there is one.
    """

    def __init__(self, url: str, tls: SSLContext | None) -> None:
        self._url = urlsplit(url if "://" in url else f"http://{url}")
        if self._url.scheme not in ("http", "https") or not self._url.hostname or self._url.username:
            raise ValueError("the URL must be like http://host:8080, with no user in it; pass a key as key=")
        self._tls = tls
        self._proxy = _proxy_for(self._url)
        self.prefix = self._url.path.rstrip("/")
        self.headers: dict[str, str] = {}
        self.description = self._url.geturl()
        if self._proxy:
            self.description += f" through the proxy {_address(self._proxy)}"
            if self._url.scheme == "http":
                self.prefix = f"http://{self._url.netloc}{self.prefix}"
                self.headers = _credentials(self._proxy)

    def open(self) -> HTTPConnection:
        """A connection that has not been connected yet."""
        address = _address(self._proxy) if self._proxy else self._url.netloc
        if self._url.scheme == "http":
            return HTTPConnection(address, timeout=_CONNECT_SECONDS)
        connection = HTTPSConnection(address, timeout=_CONNECT_SECONDS, context=self._tls)
        if self._proxy:
            connection.set_tunnel(self._url.netloc, headers=_credentials(self._proxy))
        return connection


def _proxy_for(url: SplitResult) -> SplitResult | None:
    named = urllib.request.getproxies().get(url.scheme)
    if not named or _is_loopback(url.hostname or "") or urllib.request.proxy_bypass(url.netloc):
        return None
    proxy = urlsplit(named if "://" in named else f"http://{named}")
    if proxy.scheme != "http" or not proxy.hostname:
        # The value is not shown, since it may hold a password.
        raise ValueError(
            f"{url.scheme.upper()}_PROXY must be like http://proxy:3128; change it, or add {url.hostname} to NO_PROXY"
        )
    return proxy


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _address(proxy: SplitResult) -> str:
    """The host and port, without the user. With no port it is 80, which `HTTPSConnection` would take for 443."""
    address = proxy.netloc.rpartition("@")[2]
    return address if proxy.port else f"{address}:80"


def _credentials(proxy: SplitResult) -> dict[str, str]:
    if proxy.username is None:
        return {}
    pair = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
    return {"Proxy-Authorization": "Basic " + base64.b64encode(pair.encode()).decode()}
