"""What a running process has used."""

import re
from pathlib import Path

import psutil


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def cpu_s(*processes):
    return sum(sum(member.cpu_times()[:4]) for process in processes for member in family(process))


def memory_mb(process):
    """PostgreSQL's processes share most of theirs, so each child adds only its own."""
    parent, *children = family(process)
    return (parent.memory_info().rss + sum(child.memory_full_info().uss for child in children)) / 1e6


def peak_mb(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024 / 1e6
