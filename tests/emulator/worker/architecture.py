"""The instruction sets that the emulator knows."""

from enum import Enum

from errors import RefusedError


class Architecture(Enum):
    """The values are tinygrad's names."""

    RDNA3 = "rdna3"
    RDNA4 = "rdna4"
    CDNA = "cdna"

    @staticmethod
    def of(processor: str) -> "Architecture":
        if processor.startswith("gfx11"):
            return Architecture.RDNA3
        if processor.startswith("gfx12"):
            return Architecture.RDNA4
        if processor.startswith(("gfx94", "gfx95")):
            return Architecture.CDNA
        raise RefusedError(
            f"the emulator cannot run code for {processor}; build for gfx1100, gfx1201 or gfx942"
        )

    @property
    def wave_width(self) -> int:
        return 64 if self is Architecture.CDNA else 32
