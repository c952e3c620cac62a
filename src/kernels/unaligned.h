// GCC for Windows aligns the stack to 16 bytes, yet moves AVX values to and from it with
// instructions that fault on anything under 32 or 64 (GCC bug 54412). These assembler macros turn
// each such move into its unaligned twin, which is as fast. Every GCC build has them, so that what
// is tested elsewhere is what runs on Windows.
#pragma once

#ifndef __clang__
__asm__(R"(
.ifndef .Lloadstone_unaligned
.set .Lloadstone_unaligned, 1
.macro vmovapd operands:vararg
  vmovupd \operands
.endm
.macro vmovaps operands:vararg
  vmovups \operands
.endm
.macro vmovdqa operands:vararg
  vmovdqu \operands
.endm
.macro vmovdqa32 operands:vararg
  vmovdqu32 \operands
.endm
.macro vmovdqa64 operands:vararg
  vmovdqu64 \operands
.endm
.endif
)");
#endif
