#include "cli/trace/code_map.hpp"

#include <algorithm>
#include <utility>

#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {
namespace {

// Unwinding needs no debug files, and looking for them could mean a download.
constexpr Dwfl_Callbacks process_callbacks{dwfl_linux_proc_find_elf,
                                           [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*,
                                              const char*, GElf_Word, char**) { return -1; },
                                           nullptr, nullptr};

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// The placement forms of `new` and `delete` allocate nothing.
Role role_by_name(std::string_view mangled) {
  const bool places = is_among(mangled, {"_ZnwmPv", "_ZnamPv", "_ZdlPvS_", "_ZdaPvS_"});
  if (is_among(mangled, {"malloc", "memalign", "aligned_alloc"}) ||
      (!places && (mangled.starts_with("_Znwm") || mangled.starts_with("_Znam"))))
    return Role::allocator;
  if (mangled == "free" || (!places && (mangled.starts_with("_ZdlPv") || mangled.starts_with("_ZdaPv"))))
    return Role::deallocator;
  if (mangled == "steplog_probe_fill") return Role::pool;
  // What `calloc` gives is as good as what the Session supplies.
  if (mangled == "calloc" || mangled.starts_with("steplog_probe_")) return Role::session;
  const std::size_t own = mangled.find("7steplog6detail");
  if (own > std::string_view("_ZZNK").size())
    return mangled.starts_with("steplog_") ? Role::tool : Role::game;
  const std::string_view rest = mangled.substr(own + std::string_view("7steplog6detail").size());
  return rest.starts_with("11SessionCore") || rest.starts_with("10TraceHooks") ? Role::session : Role::tool;
}

int add_stack_frame(Dwfl_Frame* state, void* into) {
  constexpr std::size_t max_frames = 128;
  auto& stack = *static_cast<std::vector<StackFrame>*>(into);
  StackFrame frame;
  bool is_exact = false;
  if (!dwfl_frame_pc(state, &frame.code, &is_exact)) return DWARF_CB_ABORT;
  if (!is_exact) --frame.code;
  for (unsigned i = 0; i < frame.registers.size(); ++i) {
    if (Dwarf_Word value = 0; dwfl_frame_reg(state, i, &value) == 0) frame.registers[i] = value;
  }
  if (!stack.empty()) stack.back().top = frame.registers[StackFrame::stack_pointer].value_or(frame.top);
  stack.push_back(frame);
  return stack.size() < max_frames ? DWARF_CB_OK : DWARF_CB_ABORT;
}

}  // namespace

CodeMap::CodeMap(const Tracee& game)
    : mappings_(game.mappings()), process_(dwfl_begin(&process_callbacks), dwfl_end), unwound_(game) {
  if (!process_ || dwfl_linux_proc_report(process_.get(), game.id()) != 0 ||
      dwfl_report_end(process_.get(), nullptr, nullptr) != 0)
    throw TraceProblem("the game's memory map cannot be read");
  const auto add_module = [](Dwfl_Module* module, void**, const char* name, Dwarf_Addr start, void* into) {
    Dwarf_Addr end = 0;
    GElf_Addr bias = 0;
    dwfl_module_info(module, nullptr, nullptr, &end, nullptr, nullptr, nullptr, nullptr);
    if (dwfl_module_getelf(module, &bias) != nullptr)
      static_cast<CodeMap*>(into)->modules_.emplace(start, Module{name, end, bias});
    return int{DWARF_CB_OK};
  };
  dwfl_getmodules(process_.get(), add_module, this, 0);
  // Globals that begin as zeros lie past the end of their file, in the mapping that follows it.
  for (auto& module : modules_) {
    const Mapping* next = mapping_at(module.second.end);
    if (next != nullptr && next->name.empty() && next->is_writable) module.second.end = next->end();
  }
  attach_unwinder();
}

// libdw takes one thread with one id, and these callbacks make that whichever is being unwound.
void CodeMap::attach_unwinder() {
  static constexpr Dwfl_Thread_Callbacks callbacks{
      .next_thread = [](Dwfl*, void* map,
                        void** thread) { return std::exchange(*thread, map) == nullptr ? 1 : 0; },
      .get_thread = nullptr,
      .memory_read =
          [](Dwfl*, Dwarf_Addr address, Dwarf_Word* result, void* map) {
            return static_cast<CodeMap*>(map)->unwound_.read(address, result, sizeof *result);
          },
      .set_initial_registers =
          [](Dwfl_Thread* thread, void* map) {
            const user_regs_struct r = static_cast<CodeMap*>(map)->unwound_.registers();
            const std::array<Dwarf_Word, 17> all{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                                                 r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};
            return dwfl_thread_state_registers(thread, 0, all.size(), all.data());
          },
      .detach = nullptr,
      .thread_detach = nullptr};
  dwfl_attach_state(process_.get(), nullptr, 1, &callbacks, this);
}

std::vector<StackFrame> CodeMap::unwind(const Tracee& thread) {
  unwound_ = thread;
  std::vector<StackFrame> stack;
  dwfl_getthread_frames(process_.get(), 1, add_stack_frame, &stack);
  return stack;
}

const CodeMap::Module* CodeMap::module_at(std::uint64_t address) const {
  const auto after = modules_.upper_bound(address);
  return after != modules_.begin() && address < std::prev(after)->second.end ? &std::prev(after)->second
                                                                             : nullptr;
}

CodeAddress CodeMap::locate(std::uint64_t address) const {
  const Module* module = module_at(address);
  return module != nullptr ? CodeAddress{module->path, address - module->bias} : CodeAddress{"", address};
}

const DebugInfo::Symbol* CodeMap::symbol_at(std::uint64_t address) const {
  const Module* module = module_at(address);
  return module != nullptr ? DebugInfo::of(module->path).symbol_at(address - module->bias) : nullptr;
}

Role CodeMap::role_at(std::uint64_t address) const {
  const DebugInfo::Symbol* function = symbol_at(address);
  const Role role = function != nullptr ? role_by_name(function->mangled_name) : Role::game;
  const Module* module = module_at(address);
  return role == Role::game && module != nullptr && is_probe(module->path) ? Role::tool : role;
}

std::uint64_t CodeMap::key_of(std::uint64_t address) const {
  const CodeAddress place = locate(address);
  return std::hash<std::string>()(DebugInfo::of(place.module).identity()) + place.offset;
}

const Mapping* CodeMap::mapping_at(std::uint64_t address) const {
  const auto after =
      std::upper_bound(mappings_.begin(), mappings_.end(), address,
                       [](std::uint64_t at, const Mapping& mapping) { return at < mapping.address; });
  return after != mappings_.begin() && after[-1].holds(address) ? &after[-1] : nullptr;
}

}  // namespace steplog::cli
