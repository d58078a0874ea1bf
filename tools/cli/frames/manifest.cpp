#include "cli/frames/manifest.hpp"

#include <set>

#include "cli/files/text_file.hpp"
#include "cli/json/members.hpp"

namespace steplog::cli {
namespace {

bool is_file_name(std::string_view name) {
  return !name.empty() && name[0] != '.' && name.find_first_of("/\\:*?\"<>|") == std::string_view::npos &&
         printable(name) == name;
}

GoldenFrame parse_frame(Members members, const Path& folder) {
  GoldenFrame frame;
  frame.name = members.text("name", std::nullopt);
  if (!is_file_name(frame.name)) reject("name must be usable as a file's name, with no folder");
  frame.golden = folder / from_utf8(frame.name + ".png");
  frame.shows = members.text("shows", std::nullopt);
  frame.recording = (folder / from_utf8(members.text("recording", std::nullopt))).lexically_normal();
  const Json step = members.take("step").value_or(Json());
  frame.shot.step = whole_number(step);
  if (!frame.shot.step && step != "start") reject(R"(step must be a whole number, or "start")");

  const Json size = members.take("size").value_or(Json());
  const auto side = [&size](std::size_t i) {
    const std::uint64_t length = size.is_array() && size.size() == 2 ? whole_number(size[i]).value_or(0) : 0;
    if (length == 0 || length > Image::max_side)
      reject(fmt::format("size must be [width, height], each from 1 to {}", Image::max_side));
    return static_cast<int>(length);
  };
  frame.shot.width = side(0);
  frame.shot.height = side(1);
  frame.shot.view = {members.real("blend", 0, 1), members.text("viewpoint", "")};
  frame.tolerance = static_cast<int>(members.number("tolerance", frame.tolerance, 0, 255));
  frame.max_percent = members.real("max_percent", frame.max_percent, 100);
  members.require_no_more();
  return frame;
}

}  // namespace

std::vector<GoldenFrame> parse_manifest(std::string_view text, const Path& folder) {
  Members manifest(parse_json(text));
  const Json listed = manifest.take("frames").value_or(Json());
  if (!listed.is_array()) reject(R"(expected {"frames": [...]})");
  manifest.require_no_more();
  std::vector<GoldenFrame> frames;
  std::set<std::string> names;
  for (const Json& entry : listed) {
    try {
      GoldenFrame frame = parse_frame(Members(entry), folder);
      if (!names.insert(frame.name).second)
        reject(fmt::format("another frame is called '{}' too", frame.name));
      frames.push_back(std::move(frame));
    } catch (const Error& error) {
      reject(fmt::format("frame {}: {}", frames.size() + 1, error.what()));
    }
  }
  return frames;
}

std::vector<GoldenFrame> read_manifest(const Path& path, std::string_view word) {
  const std::string text = read_text_file(path, 16 * mebibyte);
  try {
    std::vector<GoldenFrame> frames = parse_manifest(text, path.parent_path());
    std::erase_if(frames,
                  [word](const GoldenFrame& frame) { return frame.name.find(word) == std::string::npos; });
    if (frames.empty())
      reject(word.empty() ? "it lists no frames" : fmt::format("no frame's name contains '{}'", word));
    return frames;
  } catch (const Error& error) {
    reject(fmt::format("{}: {}", to_utf8(path), error.what()));
  }
}

}  // namespace steplog::cli
