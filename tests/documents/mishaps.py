"""What a parser may do in a worker."""

import os
import re
import time


def crash():
    os._exit(11)


def eat_memory():
    hoard = b"x" * 150_000_000
    time.sleep(60)
    return hoard


def spin(progress):
    """Holds the GIL, as a parser's C code may."""
    progress(str(os.getpid()))
    re.match(r"(a+)+b", "a" * 80)


def plod(progress):
    for step in range(4):
        print("noise")
        progress(str(step))
        time.sleep(0.4)
    return "done"
