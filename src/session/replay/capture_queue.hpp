#pragma once

#include <string_view>
#include <unordered_map>

#include "log/entry.hpp"

namespace steplog::detail {

/// Hands out the captures of one checkpoint, each at most once and in constant time. A capture that is taken
/// stays among the notes, with a kind that means nothing.
class CaptureQueue {
 public:
  /// Makes it work on `notes`, which must stay in place until the next call of this or of `clear`.
  void use(std::vector<Note>& notes);
  void clear() { notes_ = nullptr; }

  /// The first capture that is not taken, or null.
  Note* due();
  /// Takes the first capture that is called `name`. Returns null if there is none.
  const Value* take(std::string_view name);

 private:
  Note* find_out_of_order(std::string_view name);

  std::vector<Note>* notes_ = nullptr;
  std::size_t next_ = 0;
  /// The captures of each name, last first. It is filled only once the game asks for one out of order.
  std::unordered_map<std::string_view, std::vector<Note*>> by_name_;
};

}  // namespace steplog::detail
