// Tells apart the places that a function is called from, by their call stacks.

#include <execinfo.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>

#include "probe.hpp"

namespace probe {
namespace {

struct Frame {
  const char* module;
  std::uintptr_t offset;
};

// As an offset in its file, which is what a debugger's tables go by.
Frame frame_of(void* return_address) {
  struct Search {
    std::uintptr_t address;
    Frame found;
  } search{reinterpret_cast<std::uintptr_t>(return_address) - 1, {nullptr, 0}};
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        const std::uintptr_t offset = wanted.address - module->dlpi_addr;
        for (int i = 0; i < module->dlpi_phnum; ++i) {
          const auto& segment = module->dlpi_phdr[i];
          if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
          wanted.found = {module->dlpi_name, offset};
          return 1;
        }
        return 0;
      },
      &search);
  return search.found;
}

void report_site(const char* kind, const char* function, std::uint64_t id, const Frame* frames,
                 std::size_t count) {
  std::array<char, 1024> program{};
  if (::readlink("/proc/self/exe", program.data(), program.size() - 1) < 0) return;
  std::array<char, 7000> stack{};
  std::size_t used = 0;
  for (std::size_t i = 0; i < count && used < stack.size(); ++i) {
    const char* module = *frames[i].module == '\0' ? program.data() : frames[i].module;
    used += static_cast<std::size_t>(
        std::snprintf(&stack[used], stack.size() - used, "\t%s\t0x%zx", module, frames[i].offset));
  }
  report("site\t%s\t%s\t%llu%s\n", kind, function, static_cast<unsigned long long>(id), stack.data());
}

// A binding for a script language gives this. It returns the script's calls, as the text for a report.
std::atomic<const char* (*)(const char* kind)> script_stack;
std::array<std::atomic<std::uint64_t>, 256> known_sites;

// Returns 0 if this thread runs no script.
std::uint64_t note_script_site(const char* kind, const char* function, std::uint64_t seed) {
  const char* stack = script_stack != nullptr ? script_stack.load()(kind) : "";
  if (*stack == '\0') return 0;
  std::uint64_t id = seed;
  for (const char* letter = stack; *letter != '\0'; ++letter)
    id = mix(id, static_cast<unsigned char>(*letter)) | 1U;
  if (add_if_new(known_sites, id))
    report("script site\t%s\t%s\t%llu%.7000s\n", kind, function, static_cast<unsigned long long>(id), stack);
  return id;
}

std::uint64_t note_native_site(const char* kind, const char* function, std::uint64_t seed) {
  std::array<void*, 15> addresses;
  const int depth = backtrace(addresses.data(), addresses.size());
  const char* own_module = frame_of(addresses[0]).module;
  // Deep enough to get out of the standard library in a build with no optimization.
  std::array<Frame, 8> frames{};
  std::size_t count = 0;
  std::uint64_t id = seed;
  for (int i = 0; i < depth && count < frames.size(); ++i) {
    const Frame frame = frame_of(addresses[static_cast<std::size_t>(i)]);
    if (frame.module == nullptr || frame.module == own_module) continue;
    frames[count++] = frame;
    id = mix(id, frame.offset) | 1U;
  }
  if (add_if_new(known_sites, id)) report_site(kind, function, id, frames.data(), count);
  return id;
}

}  // namespace

std::uint64_t note_site(const char* kind, const char* function, std::uint64_t seed) {
  static thread_local bool is_tracing;
  if (is_tracing) return 0;
  is_tracing = true;
  std::uint64_t id = note_script_site(kind, function, seed);
  if (id == 0) id = note_native_site(kind, function, seed);
  is_tracing = false;
  return id;
}

std::uint64_t variant_here(const char* kind, const char* function, std::uint64_t chosen) {
  if (settings().trace == 0 && settings().site == 0) return chosen;
  const std::uint64_t id = note_site(kind, function);
  return settings().site == 0 || settings().site == id ? chosen : 0;
}

}  // namespace probe

/// A binding calls this as it is loaded. It returns 0 if the probe is idle, 2 if it will call `stack`, and
/// otherwise 1.
PROBE_EXPORT int steplog_probe_script_stack(const char* (*stack)(const char* kind)) {
  const probe::Settings& settings = probe::settings();
  probe::script_stack = stack;
  return !settings.active                                                             ? 0
         : (settings.trace | settings.site | settings.uses | settings.libm_step) != 0 ? 2
                                                                                      : 1;
}

/// Returns how the script's calling line is to vary an "order" of keys, or a generator's "entropy".
PROBE_EXPORT std::uint64_t steplog_probe_script_variant(const char* kind, const char* function) {
  const bool is_order = std::strcmp(kind, "order") == 0;
  return probe::variant_here(kind, function, is_order ? probe::settings().keys : probe::settings().entropy);
}
