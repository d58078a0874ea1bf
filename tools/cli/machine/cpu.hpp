#pragma once

#include <array>
#include <cstdint>

// The registers of an x86-64 thread.
namespace steplog::cli {

/// A trace treats registers as memory below address 4096, where no game has any. These are their addresses.
namespace location {
inline constexpr std::uint64_t rax = 0, rcx = 8, rdx = 16, rbx = 24, rsp = 32, rbp = 40, rsi = 48, rdi = 56;
inline constexpr std::uint64_t r12 = 96;
inline constexpr std::uint64_t flags = 128;
/// The eight mask registers have 8 bytes each, and the 32 vector registers 64.
inline constexpr std::uint64_t masks = 192;
inline constexpr std::uint64_t vectors = 256;
/// The x87 stack counts as one register, whose value is not known.
inline constexpr std::uint64_t x87 = vectors + 32 * 64;
inline constexpr std::uint64_t first_of_memory = 4096;
}  // namespace location

namespace flag {
inline constexpr std::uint64_t carry = 1, parity = 4, zero = 0x40, sign = 0x80, direction = 0x400,
                               overflow = 0x800;
/// All that arithmetic sets.
inline constexpr std::uint64_t status = 0x8d5;
}  // namespace flag

/// A condition is the low four bits of the opcode of a conditional jump, move or set.
constexpr bool condition_holds(unsigned condition, std::uint64_t flags) {
  const bool is_less = ((flags & flag::sign) != 0) != ((flags & flag::overflow) != 0);
  const std::array<bool, 8> tests{(flags & flag::overflow) != 0,
                                  (flags & flag::carry) != 0,
                                  (flags & flag::zero) != 0,
                                  (flags & (flag::carry | flag::zero)) != 0,
                                  (flags & flag::sign) != 0,
                                  (flags & flag::parity) != 0,
                                  is_less,
                                  is_less || (flags & flag::zero) != 0};
  return tests[condition / 2] != (condition % 2 != 0);
}

constexpr bool tests_signed_order(unsigned condition) { return condition >= 12; }
constexpr bool tests_unsigned_order(unsigned condition) { return condition / 2 == 1 || condition / 2 == 3; }
constexpr bool tests_sign(unsigned condition) { return condition / 2 == 4; }

/// native_code.cpp has assembly that relies on this layout.
struct Cpu {
  /// In the order of their numbers in machine code.
  std::array<std::uint64_t, 16> general{};
  std::uint64_t flags = 0;
  std::uint64_t next_instruction = 0;
  std::uint64_t thread_base = 0;
  /// As XSAVE lays it out.
  alignas(64) std::array<std::uint8_t, 16384> vector_area{};

  std::uint64_t& at(std::uint64_t place) { return general[place / 8]; }
  [[nodiscard]] std::uint64_t at(std::uint64_t place) const { return general[place / 8]; }
};

}  // namespace steplog::cli
