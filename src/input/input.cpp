#include "steplog/input.hpp"

#include "base/text.hpp"

namespace steplog {

void Input::take_loaded(std::vector<Gamepad> pads) {
  const auto require_at_most = [](std::string_view field, std::size_t size, std::size_t limit) {
    if (size > limit) {
      throw Error(Errc::invalid_argument,
                  detail::cat(field, ": ", size, " is more than the limit of ", limit));
    }
  };
  std::size_t code_points = 0;
  for (std::string_view rest = text; !rest.empty(); ++code_points) detail::take_code_point(rest);
  require_at_most("text", code_points, max_text);
  require_at_most("gamepads", pads.size(), gamepads.size());
  require_at_most("events", events.size(), max_events);
  require_at_most("dropped_files", dropped_files.size(), max_dropped_files);
  std::fill(std::move(pads.begin(), pads.end(), gamepads.begin()), gamepads.end(), Gamepad());
}

}  // namespace steplog
