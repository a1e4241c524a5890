"""The review page: `server.start_page` serves it from the process that holds the ledger.

Each module here answers one part of `/api`. The browser's side is in `static`, and is served as it is written.
"""
