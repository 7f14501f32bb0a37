"""Chooses how each instruction is executed."""

from checkout import Checkout
from errors import UnsupportedError
from instruction import Instruction
from instruction_set import InstructionSet
from lower_arithmetic import lower_arithmetic
from lower_control import lower_control
from lower_matrix import lower_matrix
from lower_memory import lower_memory
from lower_pseudocode import PseudocodeLowering
from steps import Step


class Translator:
    def __init__(self, instructions: InstructionSet, checkout: Checkout | None) -> None:
        self._instructions = instructions
        self._pseudocode = PseudocodeLowering(instructions.pseudocode)
        self._checkout = checkout

    def translate(self, code: bytes, wave_width: int) -> tuple[Instruction, list[Step]]:
        instruction = self._instructions.decode(code, wave_width)
        try:
            return instruction, (
                lower_control(instruction)
                or lower_memory(instruction)
                or lower_matrix(instruction)
                or lower_arithmetic(instruction)
                or self._lower_the_rest(instruction)
            )
        except UnsupportedError as error:
            raise UnsupportedError(f"{instruction.title}: {error}") from error

    def _lower_the_rest(self, instruction: Instruction) -> list[Step]:
        """With a checkout, tinygrad's emulator executes it, and must agree with the pseudo-code."""
        if self._checkout is None or not self._checkout.is_reliable_for(instruction):
            return self._pseudocode.lower(instruction)
        routine = Step("routine", routine=self._checkout.routine(instruction))
        try:
            evaluation, *assignments = self._pseudocode.lower(instruction)
        except UnsupportedError:
            return [routine]
        checked = {"assign": "expect"}
        if self._checkout.writes_lane_masks(instruction):
            checked["assign_mask"] = "expect_mask"
        checks = (s._replace(handler=checked.get(s.handler, s.handler)) for s in assignments)
        return [evaluation, routine, *checks]
