"""The instruction sets that the emulator knows."""

from enum import Enum


class Architecture(Enum):
    """The values are tinygrad's names."""

    RDNA3 = "rdna3"
    RDNA4 = "rdna4"
    CDNA = "cdna"

    @staticmethod
    def of(processor: str) -> "Architecture":
        if processor.startswith("gfx11"):
            return Architecture.RDNA3
        return Architecture.RDNA4 if processor.startswith("gfx12") else Architecture.CDNA

    @property
    def usual_wave_width(self) -> int:
        return 64 if self is Architecture.CDNA else 32
