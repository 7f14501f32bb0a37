"""Steps for branches, calls, barriers, waits and the other instructions that steer a wave."""

import re

from errors import UnsupportedError
from instruction import APERTURES, Instruction
from steps import EXEC, SCC, SOURCE_INDEX, TARGET_INDEX, VCC, ZERO, Step, scalar

# Waits for memory, and hints to a pipeline that is not modelled. Subnormals are always kept.
_IGNORED = re.compile(
    r"[SV]_NOP|S_(WAIT.*|DELAY_ALU|CLAUSE|SETPRIO|SENDMSG|DENORM_MODE|BARRIER_SIGNAL|.*PREFETCH.*)"
    # HIP sets up a hardware barrier before a cooperative launch. accel never uses it.
    r"|DS_GWS_INIT"
)
_FENCE = re.compile(r"(BUFFER|GLOBAL|S)_.*(INV|WB|WBL2)")
_STATE_CHANGES = {
    "S_SLEEP": "sleep",
    "S_BARRIER": "barrier",
    "S_BARRIER_WAIT": "barrier",
    "S_ENDPGM": "end",
}
_BRANCH = re.compile(r"S_CBRANCH_(SCC|VCC|EXEC)(0|1|Z|NZ)")
_REAL_TIME_MESSAGE = 131
_CYCLE_COUNTER = 29
_MODE_REGISTER = 1
_FIRST_SUBNORMAL_MODE_BIT = 4


def lower_control(instruction: Instruction) -> list[Step] | None:
    name = instruction.name
    if _IGNORED.fullmatch(name):
        return [Step("nothing")]
    if _FENCE.fullmatch(name):
        return [Step("fence")]
    if name in _STATE_CHANGES:
        return [Step(_STATE_CHANGES[name])]
    if name == "S_TRAP":
        return [Step("trap", immediate=instruction["simm16"])]
    steps = _jump(instruction) or _special_register(instruction) or _indexing(instruction)
    if steps is None and instruction.layout == "SOPP":
        raise UnsupportedError("its effect on the wave is not modelled")
    return steps


def _jump(instruction: Instruction) -> list[Step] | None:
    name = instruction.name
    if name == "S_BRANCH":
        return [Step("branch_if_zero", immediate=4 * instruction.signed("simm16"))]
    if match := _BRANCH.fullmatch(name):
        register, condition = match.groups()
        tested = {
            "SCC": scalar(SCC),
            "VCC": instruction.lane_mask(VCC),
            "EXEC": instruction.lane_mask(EXEC),
        }[register]
        handler = "branch_if_zero" if condition in ("0", "Z") else "branch_unless_zero"
        return [Step(handler, sources=(tested,), immediate=4 * instruction.signed("simm16"))]
    link = instruction.scalar_target(instruction["sdst"], 64)
    if name == "S_GETPC_B64":
        return [Step("get_pc", link)]
    if name == "S_SETPC_B64":
        return [Step("call", sources=(instruction.source(instruction["ssrc0"], 64),))]
    if name == "S_SWAPPC_B64":
        return [Step("call", link, (instruction.source(instruction["ssrc0"], 64),))]
    return None


def _special_register(instruction: Instruction) -> list[Step] | None:
    name, source, target = instruction.name, instruction["ssrc0"], instruction["sdst"]
    hardware_register, first_bit = instruction["simm16"] & 63, instruction["simm16"] >> 6 & 31
    if name == "S_MOV_B64" and source in APERTURES:
        return [Step("move", scalar(target, 64), (instruction.source(source, 64),))]
    if name in ("S_MEMTIME", "S_MEMREALTIME"):
        return [Step("clock", scalar(instruction["sdata"], 64))]
    if name.startswith("S_SENDMSG_RTN") and source == _REAL_TIME_MESSAGE:
        return [Step("clock", scalar(target, int(name[-2:])))]
    if name == "S_GETREG_B32" and hardware_register == _CYCLE_COUNTER:
        return [Step("clock", scalar(target, (instruction["simm16"] >> 11) + 1))]
    if name == "S_GETREG_B32":
        return [Step("move", scalar(target), (ZERO,))]
    if name.startswith("S_SETREG"):
        if hardware_register != _MODE_REGISTER or first_bit < _FIRST_SUBNORMAL_MODE_BIT:
            raise UnsupportedError("only the default rounding mode is emulated")
        return [Step("nothing")]
    return None


def _indexing(instruction: Instruction) -> list[Step] | None:
    """Arrays in registers. RDNA indexes by M0; CDNA has a mode that the next moves obey."""
    name = instruction.name
    if name in ("S_SET_GPR_IDX_ON", "S_SET_GPR_IDX_OFF"):
        mode, index = instruction["ssrc1"], instruction.source(instruction["ssrc0"], 8)
        return [
            Step("move", scalar(SOURCE_INDEX), (index if mode & 1 else ZERO,)),
            Step("move", scalar(TARGET_INDEX), (index if mode & 8 else ZERO,)),
        ]
    if match := re.fullmatch(r"([SV])_MOVREL(S|D|SD)_B(32|64)", name):
        unit, sides, bits = match[1], match[2], int(match[3])
        m0 = scalar(124 if instruction.is_cdna else 125)
        source = instruction.source(instruction[instruction.first_of("ssrc0", "src0")], bits)
        target = instruction["sdst"] if unit == "S" else 256 + instruction["vdst"]
        indices = (m0 if "S" in sides else ZERO, m0 if "D" in sides else ZERO)
        return [Step("move_indexed", instruction.source(target, bits), (source, *indices))]
    return None
