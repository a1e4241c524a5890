"""The cluster's DNS: `python name_server.py ADDRESS TABLE.json`. The table maps each name to its IPv4 addresses."""

import json
import socket
import struct
import sys
from pathlib import Path

HEADER_BYTES, TYPE_A, ANSWER, NO_SUCH_NAME, FIRST_NAME = 12, 1, 0x8580, 3, 0xC00C


def reply(query, table):
    labels, at = [], HEADER_BYTES
    while length := query[at]:
        labels.append(query[at + 1 : at + 1 + length].decode().lower())
        at += 1 + length
    known = table.get(".".join(labels))
    addresses = known if known and int.from_bytes(query[at + 1 : at + 3]) == TYPE_A else []
    header = query[:2] + struct.pack(">5H", ANSWER | (0 if known else NO_SUCH_NAME), 1, len(addresses), 0, 0)
    records = [struct.pack(">3HIH", FIRST_NAME, TYPE_A, 1, 0, 4) + socket.inet_aton(each) for each in addresses]
    return b"".join([header, query[HEADER_BYTES : at + 5], *records])


if __name__ == "__main__":
    listener = socket.socket(type=socket.SOCK_DGRAM)
    listener.bind((sys.argv[1], 53))
    while True:
        query, client = listener.recvfrom(512)
        listener.sendto(reply(query, json.loads(Path(sys.argv[2]).read_text())), client)
