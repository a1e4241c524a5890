#!/bin/sh
# Backs the ledger up into a new folder under $1. Only when that has worked are the oldest backups deleted.
set -eu
KEPT=14
cd "$1"
fishway backup --no-clips "$PWD/ledger-$(date -u +%Y%m%dT%H%M%SZ)"
dirname ledger-*/ledger.sqlite | head -n "-$KEPT" | xargs --no-run-if-empty rm -r
ls -d "$PWD"/ledger-*
