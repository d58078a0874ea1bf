#include "steplog/keys.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.hpp"
#include "steplog/error.hpp"

namespace steplog {
namespace {

#define STEPLOG_NAME(name) std::string_view(#name),
constexpr std::array key_names{STEPLOG_DETAIL_KEYS(STEPLOG_NAME)};
constexpr std::array mouse_button_names{STEPLOG_DETAIL_MOUSE_BUTTONS(STEPLOG_NAME)};
constexpr std::array pad_button_names{STEPLOG_DETAIL_PAD_BUTTONS(STEPLOG_NAME)};
constexpr std::array event_type_names{STEPLOG_DETAIL_EVENT_TYPES(STEPLOG_NAME)};
#undef STEPLOG_NAME

using Names = std::span<const std::string_view>;

template <class Enum>
std::string_view name_in(Names names, Enum value) {
  const auto number = static_cast<std::size_t>(value);
  return number < names.size() ? names[number] : "unknown";
}

template <class Enum>
void find_in(Names names, std::string_view kind, std::string_view name, Enum& into) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    std::string known;
    for (const std::string_view each : names) known += detail::cat(known.empty() ? "" : " ", each);
    throw Error(Errc::invalid_argument,
                detail::cat("no ", kind, " is called '", detail::printable(name.substr(0, 64)),
                            "'; the names are: ", known));
  }
  into = static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view to_string(Key value) { return name_in(key_names, value); }
std::string_view to_string(MouseButton value) { return name_in(mouse_button_names, value); }
std::string_view to_string(PadButton value) { return name_in(pad_button_names, value); }
std::string_view to_string(EventType value) { return name_in(event_type_names, value); }

namespace detail {

void parse(std::string_view name, Key& into) { find_in(key_names, "key", name, into); }
void parse(std::string_view name, MouseButton& into) {
  find_in(mouse_button_names, "mouse button", name, into);
}
void parse(std::string_view name, PadButton& into) { find_in(pad_button_names, "pad button", name, into); }
void parse(std::string_view name, EventType& into) { find_in(event_type_names, "event type", name, into); }

}  // namespace detail
}  // namespace steplog
