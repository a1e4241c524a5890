"""The review page: `server.PageServer` serves it from the process that holds the ledger.

Each module here answers one part of `/api`. The browser's side is in `static`, and is served as it is written.
"""
