#pragma once

#include <nlohmann/json.hpp>

#include "cli/json/value.hpp"

namespace steplog::cli {

/// The members of a JSON object that a person wrote. One that is not asked for is a mistake.
class Members {
 public:
  explicit Members(Json object) : left_(std::move(object)) {
    if (!left_.is_object()) reject("expected a JSON object");
  }

  std::optional<Json> take(const std::string& key) {
    if (!left_.contains(key)) return std::nullopt;
    Json value = std::move(left_[key]);
    left_.erase(key);
    return value;
  }
  std::uint64_t number(const std::string& key, std::optional<std::uint64_t> otherwise,
                       std::uint64_t least = 0, std::uint64_t most = ~std::uint64_t{0}) {
    const std::optional<Json> given = take(key);
    const std::optional<std::uint64_t> value = given ? whole_number(*given) : otherwise;
    if (!value || *value < least || *value > most)
      reject(fmt::format("{} must be a whole number from {} to {}", key, least, most));
    return *value;
  }
  std::string text(const std::string& key, const std::optional<std::string>& otherwise) {
    const std::optional<Json> given = take(key);
    if (given ? !given->is_string() : !otherwise) reject(fmt::format("{} must be a string", key));
    return given ? given->get<std::string>() : *otherwise;
  }
  double real(const std::string& key, double otherwise, int most) {
    const Json given = take(key).value_or(otherwise);
    if (!given.is_number() || given < 0 || given > most)
      reject(fmt::format("{} must be a number from 0 to {}", key, most));
    return given.get<double>();
  }
  void require_no_more() const {
    if (!left_.empty()) reject(fmt::format("unknown key '{}'", left_.begin().key()));
  }

 private:
  Json left_;
};

}  // namespace steplog::cli
