import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc

from firth._messages import METHODS, SERVICE, message_class

_RETRIES = {
    "maxAttempts": 5,
    "initialBackoff": "0.1s",
    "maxBackoff": "1s",
    "backoffMultiplier": 2,
    # A call that reaches a server in the instant that it shuts down comes back CANCELLED.
    "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
}
_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.per_rpc_retry_buffer_size", 32 << 20),
    # While a call waits, the server is pinged. One that does not answer is dropped, its calls are
    # tried elsewhere, and it gets no more until it completes a new handshake.
    ("grpc.keepalive_time_ms", 1000),
    ("grpc.keepalive_timeout_ms", 3000),
    ("grpc.http2.ping_timeout_ms", 3000),
    ("grpc.http2.max_pings_without_data", 0),
    # A lost connection makes gRPC look the name up again, which must come before the retries end.
    ("grpc.dns_min_time_between_resolutions_ms", 100),
    (
        "grpc.service_config",
        json.dumps({"methodConfig": [{"name": [{"service": SERVICE}], "retryPolicy": _RETRIES}]}),
    ),
]
# A target on this machine, which a proxy could not reach.
_LOCAL = re.compile(
    r"(.*/|dns:|ipv[46]:)?(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])(:|$)", re.IGNORECASE
)


@dataclass(frozen=True)
class Tls:
    """Paths of PEM files. Without `ca`, gRPC's usual authorities are trusted."""

    ca: str | Path | None = None
    key: str | Path | None = None
    certificate: str | Path | None = None


class Connection:
    """What the blocking and the asyncio client share."""

    _transport: Any = grpc

    def __init__(
        self,
        target: str,
        space: str,
        *,
        timeout: float | None = 30.0,
        retries: bool = True,
        token: str | None = None,
        tls: Tls | None = None,
    ) -> None:
        """Connects on first use. `space` is NAME, or NAME@VERSION to pin one."""
        options = [
            *_OPTIONS,
            ("grpc.enable_retries", int(retries)),
            ("grpc.enable_http_proxy", int(not _LOCAL.match(target))),
        ]
        if tls is None:
            self._channel = self._transport.insecure_channel(target, options)
        else:
            files = (tls.ca, tls.key, tls.certificate)
            pems = [Path(file).read_bytes() if file else None for file in files]
            credentials = grpc.ssl_channel_credentials(*pems)
            self._channel = self._transport.secure_channel(target, credentials, options)
        self.space = space
        self._timeout = timeout
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        self._methods = {
            name: self._channel.unary_unary(
                f"/{SERVICE}/{name}",
                request_serializer=message_class(f"{name}Request").SerializeToString,
                response_deserializer=message_class(f"{name}Response").FromString,
            )
            for name in METHODS
        }

    def _send(self, request: Any) -> Any:
        if hasattr(request, "space") and not request.space:
            request.space = self.space
        method = self._methods[request.DESCRIPTOR.name.removesuffix("Request")]
        return method(request, timeout=self._timeout, metadata=self._metadata)
