#pragma once

#include "cli/lines/tracing.hpp"
#include "support/compiler.hpp"

namespace steplog::test {

/// Skips the test, and returns false, where no step can be traced.
inline bool can_trace() {
  if (is_sanitized) skip_test("the games of a sanitized build are not traced");
  if (!tracing_obstacle().empty()) skip_test(std::string(tracing_obstacle()));
  return !is_sanitized && tracing_obstacle().empty();
}

/// Requires that a result blames the line of a file in tests/bugs that has the comment "PART: GAME", with a
/// label that begins with PART. Returns that line's JSON.
inline Json blamed(const Json& result, const std::string& part, const std::string& game,
                   const std::string& file = "lines.cpp") {
  INFO(result.dump(1));
  const Strings source = lines_of(read_text(source_path("tests/bugs/" + file)));
  const std::string mark = cat(' ', part, ": ", game);
  const auto marked = std::find_if(source.begin(), source.end(), [&mark](const std::string& text) {
    return text.ends_with(mark) || text.ends_with(mark + " */");
  });
  REQUIRE(marked != source.end());
  const Json lines = result.value("lines", Json::array());
  const auto found = std::find_if(lines.begin(), lines.end(), [&](const Json& line) {
    return line.at("line") == marked - source.begin() + 1 &&
           line.at("file").get<std::string>().ends_with("/" + file) &&
           line.at("label").get<std::string>().starts_with(part);
  });
  INFO("no line for" << mark);
  REQUIRE(found != lines.end());
  return *found;
}

}  // namespace steplog::test
