"""Run a command, and print what it cost: `python stopwatch.py COMMAND...`. Its own output goes to standard error.

A child's peak memory starts from its parent's, so the parent has to be this small.
"""

import os
import sys
import time

if __name__ == "__main__":
    began_s = time.perf_counter()
    child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
    _, status, usage = os.wait4(child, 0)
    print(usage.ru_utime + usage.ru_stime, time.perf_counter() - began_s, usage.ru_maxrss * 1024 / 1e6)
    sys.exit(os.waitstatus_to_exitcode(status))
