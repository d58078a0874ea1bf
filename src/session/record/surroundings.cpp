#include "session/record/surroundings.hpp"

#include <algorithm>
#include <ctime>
#include <fstream>

#include "base/text.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
#include "steplog/detail/base/kernels.hpp"

namespace steplog::detail {
namespace {

// A zone or a locale may be given as a file, whose path could hold the user's name.
std::string without_path(const std::string& value) {
  constexpr std::size_t longest = 256;
  constexpr std::string_view zones = "/zoneinfo/";
  if (const std::size_t at = value.rfind(zones); at != std::string::npos)
    return value.substr(at + zones.size(), longest);
  const bool is_path =
      value.starts_with('/') || value.starts_with(":/") || value.find('\\') != std::string::npos;
  return is_path ? "(a file)" : value.substr(0, longest);
}

std::string generic_text(const Path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

// An absolute path outside the working folder is known only by its last part. A home folder has its user's
// name.
std::string name_in_log(const Path& given) {
  Path path = given.lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  if (!path.has_root_path()) return generic_text(path);
  std::error_code ignored;
  const Path relative = path.lexically_relative(std::filesystem::current_path(ignored));
  const Path home = from_utf8(get_environment("HOME").value_or(get_environment("USERPROFILE").value_or("")));
  const Path user = (home / "").parent_path().filename();
  if (!user.empty() && path.filename() == user) return "~";
  const bool is_within = !relative.empty() && *relative.begin() != ".." &&
                         std::find(relative.begin(), relative.end(), user) == relative.end();
  return generic_text(is_within ? relative : path.filename());
}

std::string hash_of_file(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  HashState state;
  kernels().hash_begin(state);
  std::vector<char> chunk(std::size_t{1} << 16U);
  while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0)
    kernels().hash_more(state, chunk.data(), static_cast<std::size_t>(file.gcount()));
  return file.eof() && !file.bad() ? hex(kernels().hash_end(state)) : std::string(unreadable_file);
}

class FileList {
 public:
  void add(const Path& path, const std::string& name, int depth) {
    std::error_code ignored;
    const std::filesystem::file_status status = std::filesystem::status(path, ignored);
    if (std::filesystem::is_directory(status)) return add_folder(path, name, depth);
    const bool is_absent = status.type() == std::filesystem::file_type::not_found;
    // Reading a pipe or a device could take for ever.
    put(name, std::filesystem::is_regular_file(status)
                  ? hash_of_file(path)
                  : std::string(is_absent ? absent_file : unreadable_file));
  }

  [[nodiscard]] bool has(const std::string& name) const { return listed_.contains(name); }

  std::map<std::string, std::string> take() {
    if (unlisted_hash_ != 0) listed_[std::string(unlisted_files)] = hex(unlisted_hash_);
    return std::move(listed_);
  }

 private:
  // Links can make a folder endless.
  static constexpr int max_depth = 16;
  static constexpr std::size_t max_visits = 100'000;
  static constexpr std::size_t max_listed_bytes = std::size_t{256} * 1024;

  void add_folder(const Path& folder, const std::string& name, int depth) {
    std::vector<Path> entries;
    std::string listing(folder_prefix);
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      // The recordings themselves may lie in a folder that is listed.
      if (generic_text(entry->path().filename()).find(".steplog") != std::string::npos) continue;
      listing += cat(entries.empty() ? "" : "/", generic_text(entry->path().filename()));
      entries.push_back(entry->path());
    }
    put(name, error ? std::string(unreadable_file) : listing);
    std::sort(entries.begin(), entries.end());
    for (const Path& entry : entries) {
      if (depth < max_depth && ++visits_ <= max_visits)
        add(entry, cat(name == "." ? "" : name + '/', generic_text(entry.filename())), depth + 1);
    }
  }

  void put(const std::string& name, const std::string& value) {
    const std::string both = cat(name, '\n', value);
    bytes_ += both.size() + 8;
    if (bytes_ > max_listed_bytes) {
      unlisted_hash_ += xxh3(both.data(), both.size());
    } else {
      listed_[name] = value;
    }
  }

  std::map<std::string, std::string> listed_;
  std::size_t bytes_ = 0;
  std::size_t visits_ = 0;
  std::uint64_t unlisted_hash_ = 0;
};

}  // namespace

std::map<std::string, std::string> describe_environment(bool is_live) {
  std::map<std::string, std::string> facts{{"cpus", cat(cpu_count())}};
  for (const char* name : logged_variables) {
    if (const std::optional<std::string> value = get_environment(name)) facts[name] = without_path(*value);
  }
  if (!is_live) return facts;
  const std::time_t now = std::time(nullptr);
  facts["date"] = format_time(now, "%Y-%m-%dT%H:00Z", TimeZone::utc);
  facts["utc_offset"] = format_time(now, "%z", TimeZone::local);
  return facts;
}

std::map<std::string, std::string> describe_files(const std::vector<Path>& paths) {
  FileList list;
  for (const Path& path : paths) {
    const std::string usual = name_in_log(path);
    std::string name = usual;
    for (int number = 2; path.has_root_path() && list.has(name); ++number) name = cat(usual, '#', number);
    list.add(path, name, 0);
  }
  return list.take();
}

}  // namespace steplog::detail
