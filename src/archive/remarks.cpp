#include "steplog/detail/archive/remarks.hpp"

#include <algorithm>
#include <cereal/details/util.hpp>

#include "base/text.hpp"

namespace steplog::detail {

void TypeRemarks::add(Remark remark, const std::type_info& type, const std::atomic<bool>* withdrawn) {
  const auto is_same = [&](const Entry& entry) { return entry.remark == remark && entry.type == &type; };
  if (std::none_of(entries_.begin(), entries_.end(), is_same)) entries_.push_back({remark, &type, withdrawn});
}

std::vector<std::string> TypeRemarks::warnings() const {
  std::vector<std::string> sentences;
  for (const Entry& entry : entries_) {
    const std::string name = cereal::util::demangle(entry.type->name());
    if (entry.remark == Remark::no_fields && !*entry.withdrawn) {
      sentences.push_back(
          cat("the Cereal function of ", name,
              " gave no fields, so nothing in it is hashed; it must work for any archive, or be wrapped "
              "in steplog::unhashed if that is meant"));
    } else if (entry.remark == Remark::extra_members) {
      sentences.push_back(
          cat(name, " adds members to a standard container, and they are not hashed; give it a serialize"));
    } else if (entry.remark == Remark::two_types) {
      sentences.push_back(
          cat("a shared ", name,
              " is pointed to as another type too, and would be loaded as two objects; use one "
              "type for both pointers, or make it polymorphic"));
    }
  }
  if (has_outside_pointer_) {
    sentences.emplace_back(
        "a pointer points to nothing in the state, so its target is not hashed and it would be loaded as "
        "null; "
        "steplog dump --state shows it as 'outside the state'");
  }
  return sentences;
}

std::string TypeRemarks::types_with_new_hashes() const {
  std::string names;
  for (const Entry& entry : entries_) {
    if (entry.remark == Remark::new_hash)
      names += cat(names.empty() ? "" : ", ", cereal::util::demangle(entry.type->name()));
  }
  return names;
}

}  // namespace steplog::detail
