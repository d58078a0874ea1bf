#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#if defined(__linux__)
#include <link.h>
#include <sched.h>
#endif

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>

#include "base/text.hpp"
#include "os/system.hpp"
#include "steplog/detail/base/bytes.hpp"

namespace steplog::detail {

std::uint64_t process_id() { return static_cast<std::uint64_t>(::getpid()); }

std::vector<std::string> program_arguments(int argc, char** argv) {
  return {argv + (argc > 0 ? 1 : 0), argv + argc};
}

std::optional<std::string> get_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

unsigned cpu_count() {
#if defined(__linux__)
  if (cpu_set_t allowed; ::sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    return static_cast<unsigned>(CPU_COUNT(&allowed));
#endif
  return static_cast<unsigned>(std::max(::sysconf(_SC_NPROCESSORS_ONLN), 1L));
}

std::string build_id() {
  std::string id;
#if defined(__linux__)
  const auto read_notes = [](dl_phdr_info* program, std::size_t /*size*/, void* into) {
    for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
      if (segment.p_type != PT_NOTE) continue;
      const auto* notes = reinterpret_cast<const std::uint8_t*>(program->dlpi_addr + segment.p_vaddr);
      const std::size_t unit = segment.p_align == 8 ? 8 : 4;
      const auto padded = [unit](std::size_t offset) { return (offset + unit - 1) / unit * unit; };
      for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
        const auto note = load_bytes<ElfW(Nhdr)>(notes + at);
        const std::size_t name = at + sizeof note;
        const std::size_t data = padded(name + note.n_namesz);
        at = padded(data + note.n_descsz);
        if (at > segment.p_memsz || note.n_type != NT_GNU_BUILD_ID || note.n_namesz != 4 ||
            std::memcmp(notes + name, "GNU", 4) != 0)
          continue;
        for (const std::uint8_t byte : std::span(notes + data, note.n_descsz))
          *static_cast<std::string*>(into) += hex(byte, 2);
      }
    }
    return 1;  // The program itself comes first.
  };
  ::dl_iterate_phdr(read_notes, &id);
#endif
  return id;
}

std::string format_time(std::time_t time, const char* format, TimeZone zone) {
  std::tm parts{};
  zone == TimeZone::utc ? ::gmtime_r(&time, &parts) : ::localtime_r(&time, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

void* find_function(const char* name) { return ::dlsym(RTLD_DEFAULT, name); }

bool has_static_storage(const void* object) {
  Dl_info module{};
  return ::dladdr(object, &module) != 0;
}

bool is_constant_memory([[maybe_unused]] const void* object) {
#if defined(__linux__)
  using Ranges = std::vector<std::pair<std::uintptr_t, std::uintptr_t>>;
  // It is never freed, since a game may hash its state while static objects are destroyed.
  static const Ranges& ranges = *[] {
    auto* found = new Ranges;
    const auto add_module = [](dl_phdr_info* module, std::size_t /*size*/, void* into) {
      for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
        const std::uintptr_t begin = module->dlpi_addr + segment.p_vaddr;
        if (segment.p_type == PT_GNU_RELRO || (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0))
          static_cast<Ranges*>(into)->emplace_back(begin, begin + segment.p_memsz);
      }
      return 0;
    };
    ::dl_iterate_phdr(add_module, found);
    std::sort(found->begin(), found->end());
    return found;
  }();
  const auto address = reinterpret_cast<std::uintptr_t>(object);
  const auto after = std::partition_point(ranges.begin(), ranges.end(),
                                          [address](const auto& range) { return range.first <= address; });
  return after != ranges.begin() && address < std::prev(after)->second;
#else
  return false;
#endif
}

StackBounds stack_bounds() {
#if defined(__APPLE__)
  const auto high = reinterpret_cast<std::uintptr_t>(::pthread_get_stackaddr_np(::pthread_self()));
  return {high - ::pthread_get_stacksize_np(::pthread_self()), high};
#elif defined(__linux__)
  pthread_attr_t attributes;
  if (::pthread_getattr_np(::pthread_self(), &attributes) != 0) return {};
  void* low = nullptr;
  std::size_t size = 0;
  ::pthread_attr_getstack(&attributes, &low, &size);
  ::pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(low), reinterpret_cast<std::uintptr_t>(low) + size};
#else
  return {};
#endif
}

void print_message(const std::string& text) {
  sigset_t broken_pipe;
  sigset_t before;
  sigset_t pending;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  std::fprintf(stderr, "steplog: %s\n", text.c_str());
  if (int taken = 0; sigismember(&before, SIGPIPE) == 0 && ::sigpending(&pending) == 0 &&
                     sigismember(&pending, SIGPIPE) == 1)
    ::sigwait(&broken_pipe, &taken);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void break_into_debugger() { std::raise(SIGTRAP); }

void unset_environment(const char* name) { ::unsetenv(name); }

}  // namespace steplog::detail
