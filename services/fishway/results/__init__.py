"""The ledger, and passages as users read them."""
