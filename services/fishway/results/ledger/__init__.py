"""The ledger: passages, observed time and reviews, in SQLite or PostgreSQL."""
