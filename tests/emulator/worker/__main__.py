"""Translates amdgcn instructions for engine/translator.cpp, over the socket on standard input.

A request is one byte, the wave's width, and 16 bytes of code. The reply starts with the reason that
the instruction cannot run. If that is empty, there follow the instruction's name, its encoding, one
byte that counts its steps, and the steps. Each text or run of bytes has its length before it.
"""

import contextlib
import os
import signal
import socket
import sys
from pathlib import Path

from architecture import Architecture
from checkout import Checkout
from errors import UnsupportedError
from instruction_set import InstructionSet
from steps import sized
from translator import Translator

_REQUEST_BYTES = 17


def _reply(translator: Translator, request: bytes) -> bytes:
    try:
        instruction, steps = translator.translate(request[1:], wave_width=request[0])
    except UnsupportedError as error:
        return sized(str(error).encode())
    head = (b"", instruction.title.encode(), instruction.encoding)
    return b"".join((*map(sized, head), bytes([len(steps)]), *(step.pack() for step in steps)))


def main(processor: str) -> None:
    # Ctrl-C is the program's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    folder = os.environ.get("ACCEL_AMD_EMULATOR")
    # First, because a checkout brings its own tinygrad.
    checkout = Checkout(Path(folder)) if folder else None
    translator = Translator(InstructionSet(Architecture.of(processor)), checkout)
    with socket.socket(fileno=0) as engine, contextlib.suppress(ConnectionError):
        while len(request := engine.recv(_REQUEST_BYTES, socket.MSG_WAITALL)) == _REQUEST_BYTES:
            engine.sendall(_reply(translator, request))


if __name__ == "__main__":
    main(sys.argv[1])
