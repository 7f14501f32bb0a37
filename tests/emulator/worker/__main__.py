"""The process that executes amdgcn code for tests/emulator/emulator.cpp.

A request is one line of words, with names and bytes in hexadecimal. The module socket takes

    start
    measure IMAGE            the bytes of device memory that the image needs
    load ADDRESS IMAGE       the module's number
    unload MODULE
    global MODULE NAME       the symbol's address

and the dispatch socket takes

    run MODULE NAME X,Y,Z X,Y,Z SHARED_BYTES STACK_BYTES PARAMETERS

The reply is `ok NUMBER`, `refused REASON` or `fault REASON`.
"""

import argparse
import os
import signal
import socket
import threading
import time
from pathlib import Path
from typing import NoReturn

from code_object import CodeObject
from device import Device, map_arena
from errors import FaultError, RefusedError
from launch import Launch

_PARENT_CHECK_SECONDS = 0.05


def _name(word: str) -> str:
    return bytes.fromhex(word).decode(errors="replace")


def _shape(word: str) -> tuple[int, ...]:
    return tuple(int(size) for size in word.split(","))


class Server:
    _device: Device

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options

    def serve(self, descriptor: int) -> NoReturn:
        """Ends the whole process, with any running kernel, when the client closes the socket."""
        try:
            connection = socket.socket(fileno=descriptor)
            connection.set_inheritable(False)
            for line in connection.makefile():
                reply = self._reply(line.removesuffix("\n").split(" "))
                connection.sendall(reply.replace("\n", " ").encode() + b"\n")
        finally:
            os._exit(0)

    def _reply(self, request: list[str]) -> str:
        try:
            return f"ok {self._execute(request)}"
        except RefusedError as error:
            return f"refused {error}"
        except FaultError as error:
            return f"fault {error}"
        except Exception as error:
            return f"fault the emulator's worker failed with {error!r}"

    def _execute(self, request: list[str]) -> int:
        match request:
            case ["start"]:
                self._start()
            case ["measure", image]:
                return CodeObject(bytes.fromhex(image)).memory_bytes
            case ["load", address, image]:
                return self._device.load(bytes.fromhex(image), int(address))
            case ["unload", module]:
                self._device.unload(int(module))
            case ["global", module, name]:
                return self._device.module(int(module)).symbol(_name(name))
            case ["run", module, name, grid, block, shared, stack, parameters]:
                launch = Launch(
                    _name(name),
                    _shape(grid),
                    _shape(block),
                    int(shared),
                    int(stack),
                    bytes.fromhex(parameters),
                )
                self._device.run(int(module), launch)
            case _:
                raise RefusedError(f"the worker does not know the request {request[0]}")
        return 0

    def _start(self) -> None:
        options = self._options
        arena = range(options.arena, options.arena + options.arena_bytes)
        area = range(options.dispatch_area, options.dispatch_area + options.dispatch_area_bytes)
        map_arena(options.arena_file, arena)
        self._device = Device(options.checkout, options.engine, arena, area)


def main() -> NoReturn:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("checkout", "engine"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    for name in (
        "parent",
        "arena-file",
        "arena",
        "arena-bytes",
        "dispatch-area",
        "dispatch-area-bytes",
        "module-socket",
        "dispatch-socket",
    ):
        parser.add_argument(f"--{name}", type=int, required=True)
    options = parser.parse_args()

    # Ctrl-C is the client's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    server = Server(options)
    for descriptor in (options.module_socket, options.dispatch_socket):
        threading.Thread(target=server.serve, args=(descriptor,)).start()
    # A forked child of the client can keep the sockets open after the client has died. The
    # kernel's parent-death signal is no help: it follows the thread that started this process.
    while os.getppid() == options.parent:
        time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(0)


if __name__ == "__main__":
    main()
