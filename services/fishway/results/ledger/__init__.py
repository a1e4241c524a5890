"""The ledger: passages, observed time and reviews, in SQLite or PostgreSQL."""

from fishway.results.ledger import audit_schema as audit_schema  # its tables join the schema
