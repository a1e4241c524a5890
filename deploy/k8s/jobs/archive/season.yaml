# How the recordings are to be counted. docs/counting.md explains each key.
site: weir
upstream: right
timezone: Europe/Oslo
