"""The stages over gRPC: serving, channels, TLS, health and metrics, written once."""
