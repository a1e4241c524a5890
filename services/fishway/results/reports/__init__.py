"""Reports: counts by hour, day or season, or a list of passages, as CSV, xlsx or one HTML file.

`reading.read_report` answers a `request.Request` from the ledger, and `forms.render` makes each file of it. Render
after the transaction has ended, since it may take seconds.
"""
