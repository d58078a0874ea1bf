// The order in which a folder lists its entries, which every file system chooses for itself.

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string_view>

#include "files.hpp"
#include "probe.hpp"

namespace probe {
namespace {

// All the entries of an open folder. Their memory is not from the game's heap.
struct Listing {
  std::atomic<DIR*> folder;
  void* entries;
  std::size_t count;
  std::size_t next;
};
std::array<Listing, 64> listings;

Listing* listing_of(DIR* folder) {
  auto* const found =
      std::find_if(listings.begin(), listings.end(), [=](const Listing& it) { return it.folder == folder; });
  return found != listings.end() ? &*found : nullptr;
}

void forget(DIR* folder) {
  Listing* listing = folder != nullptr ? listing_of(folder) : nullptr;
  if (listing == nullptr) return;
  PROBE_REAL(free)(listing->entries);
  listing->folder = nullptr;
}

// Each folder of the player's is one text in this file, with a slash on both sides of each name.
std::string_view logged_orders() {
  const long file =
      real_syscall(SYS_openat, AT_FDCWD, reinterpret_cast<long>(settings().orders), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const auto size = static_cast<std::size_t>(::lseek(static_cast<int>(file), 0, SEEK_END));
  const void* text = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, static_cast<int>(file), 0);
  ::close(static_cast<int>(file));
  return text != MAP_FAILED ? std::string_view(static_cast<const char*>(text), size) : std::string_view();
}

std::size_t place_in(std::string_view order, std::string_view name) {
  for (std::size_t at = order.find(name, 1); at != std::string_view::npos; at = order.find(name, at + 1)) {
    if (order[at - 1] == '/' && at + name.size() < order.size() && order[at + name.size()] == '/') return at;
  }
  return std::string_view::npos;
}

// The log does not say where a folder was, so the one that has most of these names is taken.
template <class Entry>
std::string_view logged_order_of(std::span<const Entry> entries) {
  std::string_view best;
  std::ptrdiff_t most = 0;
  for (std::string_view rest = logged_orders(); !rest.empty();) {
    const std::string_view order(rest.data(), std::min(rest.find('\0'), rest.size()));
    rest.remove_prefix(std::min(order.size() + 1, rest.size()));
    const std::ptrdiff_t shared = std::count_if(entries.begin(), entries.end(), [&](const Entry& entry) {
      return place_in(order, entry.d_name) != std::string_view::npos;
    });
    if (shared > most || (shared == most && order.size() < best.size())) best = order;
    most = std::max(most, shared);
  }
  return best;
}

template <class Entry>
void put_in_order(std::span<Entry> entries) {
  if (settings().order == 1) std::reverse(entries.begin(), entries.end());
  if (settings().order == 2)
    std::sort(entries.begin(), entries.end(),
              [](const Entry& a, const Entry& b) { return std::strcmp(a.d_name, b.d_name) < 0; });
  if (settings().order != 3) return;
  const std::string_view order = logged_order_of<Entry>(entries);
  if (order.empty()) return;
  std::sort(entries.begin(), entries.end(), [&](const Entry& a, const Entry& b) {
    return place_in(order, a.d_name) < place_in(order, b.d_name);
  });
}

template <class Entry>
void read_all(DIR* folder, Entry* (*real)(DIR*), Listing& listing) {
  Entry* entries = nullptr;
  std::size_t count = 0;
  PathText path;
  for (const Entry* entry = real(folder); entry != nullptr; entry = real(folder)) {
    if (make_absolute(dirfd(folder), entry->d_name, path) && is_hidden(path.data())) continue;
    if ((count & (count + 1)) == 0)
      entries = static_cast<Entry*>(PROBE_REAL(realloc)(entries, 2 * (count + 1) * sizeof(Entry)));
    if (entries == nullptr) std::abort();
    std::memcpy(&entries[count++], entry, std::min<std::size_t>(entry->d_reclen, sizeof(Entry)));
  }
  put_in_order(std::span(entries, count));
  listing.entries = entries;
  listing.count = count;
  listing.next = 0;
}

template <class Entry>
Entry* next_entry(DIR* folder, Entry* (*real)(DIR*)) {
  if (!settings().active || is_inside_steplog()) return real(folder);
  const int error = errno;
  Listing* listing = listing_of(folder);
  if (PathText path; listing == nullptr && make_absolute(dirfd(folder), ".", path))
    report_use("folder", path.data());
  // A run that varies nothing keeps libc's own listing, with which `telldir` and `seekdir` work.
  const bool is_varied = settings().order != 0 || *settings().replaced_file != '\0';
  for (std::size_t i = 0; is_varied && listing == nullptr && i < listings.size(); ++i) {
    if (DIR* none = nullptr; listings[i].folder.compare_exchange_strong(none, folder))
      read_all(folder, real, *(listing = &listings[i]));
  }
  errno = error;
  if (listing == nullptr) return real(folder);
  return listing->next < listing->count ? static_cast<Entry*>(listing->entries) + listing->next++ : nullptr;
}

// The game frees the list and its entries, so they are from its heap.
template <class Entry>
int scan(const char* path, Entry*** list, int (*is_wanted)(const Entry*),
         int (*compare)(const Entry**, const Entry**), Entry* (*read)(DIR*)) {
  DIR* folder = ::opendir(path);
  if (folder == nullptr) return -1;
  Entry** entries = nullptr;
  std::size_t count = 0;
  for (const Entry* entry = read(folder); entry != nullptr; entry = read(folder)) {
    if (is_wanted != nullptr && is_wanted(entry) == 0) continue;
    if ((count & (count + 1)) == 0)
      entries = static_cast<Entry**>(std::realloc(entries, 2 * (count + 1) * sizeof(void*)));
    void* copy = std::malloc(entry->d_reclen);
    if (entries == nullptr || copy == nullptr) std::abort();
    entries[count++] = static_cast<Entry*>(std::memcpy(copy, entry, entry->d_reclen));
  }
  ::closedir(folder);
  if (compare != nullptr && count != 0)
    std::qsort(entries, count, sizeof(void*), reinterpret_cast<__compar_fn_t>(compare));
  *list = entries;
  return static_cast<int>(count);
}

}  // namespace
}  // namespace probe

// A folder that is missing here may have been there for the player.
PROBE_EXPORT DIR* opendir(const char* path) {
  if (probe::PathText absolute; probe::settings().active && !probe::is_inside_steplog() &&
                                probe::make_absolute(AT_FDCWD, path, absolute))
    probe::report_use("folder", absolute.data());
  return PROBE_REAL(opendir)(path);
}

PROBE_EXPORT dirent* readdir(DIR* folder) { return probe::next_entry(folder, PROBE_REAL(readdir)); }
PROBE_EXPORT dirent64* readdir64(DIR* folder) { return probe::next_entry(folder, PROBE_REAL(readdir64)); }

PROBE_EXPORT void rewinddir(DIR* folder) noexcept {
  probe::forget(folder);
  PROBE_REAL(rewinddir)(folder);
}

PROBE_EXPORT int closedir(DIR* folder) {
  probe::forget(folder);
  return PROBE_REAL(closedir)(folder);
}

// libc's own `scandir` and `glob` read a folder by inner calls, which would go past the probe.
#define PROBE_SEARCHES(bits)                                                                     \
  PROBE_EXPORT int scandir##bits(const char* path, dirent##bits*** list,                         \
                                 int (*is_wanted)(const dirent##bits*),                          \
                                 int (*compare)(const dirent##bits**, const dirent##bits**)) {   \
    return probe::scan(path, list, is_wanted, compare, readdir##bits);                           \
  }                                                                                              \
  PROBE_EXPORT int glob##bits(const char* pattern, int flags, int (*on_error)(const char*, int), \
                              glob##bits##_t* paths) noexcept {                                  \
    if ((flags & GLOB_ALTDIRFUNC) == 0) {                                                        \
      paths->gl_opendir = [](const char* path) -> void* { return opendir(path); };               \
      paths->gl_readdir = [](void* folder) { return readdir##bits(static_cast<DIR*>(folder)); }; \
      paths->gl_closedir = [](void* folder) { closedir(static_cast<DIR*>(folder)); };            \
      paths->gl_stat = stat##bits;                                                               \
      paths->gl_lstat = lstat##bits;                                                             \
    }                                                                                            \
    return PROBE_REAL(glob##bits)(pattern, flags | GLOB_ALTDIRFUNC, on_error, paths);            \
  }
PROBE_SEARCHES()
PROBE_SEARCHES(64)
