"""The limits and timings that clients and servers must agree on. docs/services.md states them."""

LARGEST_MESSAGE_BYTES = 64 * 2**20  # a 4K frame with its background takes 47 MiB
MOST_CROPS = 1000
MOST_STREAMS_A_CLIENT, MOST_STREAMS = 256, 1024
PING_S, LEASE_S = 2, 4  # a peer that leaves a ping unanswered for the lease is taken for dead
CONNECTION_AGE_S = 15  # a client then looks its service's name up again, and finds new replicas

_BOTH_SIDES = {
    "grpc.max_receive_message_length": LARGEST_MESSAGE_BYTES,
    "grpc.keepalive_time_ms": PING_S * 1000,
    "grpc.keepalive_timeout_ms": LEASE_S * 1000,
    "grpc.http2.ping_timeout_ms": LEASE_S * 1000,
    "grpc.http2.max_pings_without_data": 0,
}
CLIENT_OPTIONS = _BOTH_SIDES | {
    "grpc.lb_policy_name": "round_robin",
    "grpc.dns_min_time_between_resolutions_ms": 2000,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.enable_http_proxy": 0,  # footage does not go by way of whatever http_proxy names
    "grpc.enable_retries": 0,  # we resend, and the library would keep a second copy of each frame
}
SERVER_OPTIONS = _BOTH_SIDES | {
    "grpc.keepalive_time_ms": 10_000,
    "grpc.keepalive_timeout_ms": 20_000,  # other people's clients may be on slow links
    "grpc.http2.ping_timeout_ms": 20_000,
    "grpc.http2.min_ping_interval_without_data_ms": PING_S * 500,
    "grpc.http2.max_ping_strikes": 0,
    "grpc.max_connection_age_ms": CONNECTION_AGE_S * 1000,
    "grpc.so_reuseport": 0,  # or a second server on the port would silently take half the calls
}
