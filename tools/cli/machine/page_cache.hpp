#pragma once

#include <memory>
#include <unordered_map>

#include "cli/machine/tracee.hpp"

namespace steplog::cli {

/// Copies of the pages of a stopped process, so that a Machine needs no system call for each access. Writes
/// reach the process only with `flush`.
class PageCache {
 public:
  explicit PageCache(Tracee process) : process_(process) {}

  /// These return false, and change nothing, if the process itself could not make the access.
  bool read(std::uint64_t address, void* into, std::size_t size);
  bool write(std::uint64_t address, const void* from, std::size_t size);
  bool is_writable(std::uint64_t address, std::size_t size);

  void flush();
  /// Drops the copies, because the process has run. Call `flush` before it does.
  void forget();

 private:
  static constexpr std::uint64_t page_bytes = 4096;

  struct Page {
    std::uint64_t number = 0;
    bool is_dirty = false;
    /// This is known from the first write on.
    std::optional<bool> is_writable;
    std::array<std::uint8_t, page_bytes> bytes;
  };

  Page* page_at(std::uint64_t address) {
    Page*& recent = recent_[address / page_bytes % recent_.size()];
    return recent != nullptr && recent->number == address / page_bytes ? recent
                                                                       : recent = load(address / page_bytes);
  }
  Page* load(std::uint64_t number);
  Page* writable_page_at(std::uint64_t address);

  Tracee process_;
  std::unordered_map<std::uint64_t, std::unique_ptr<Page>> pages_;
  std::array<Page*, 256> recent_{};
  std::vector<Page*> dirty_;
};

}  // namespace steplog::cli
