#pragma once

#include <functional>

#include "steplog/base/finding.hpp"
#include "steplog/state/field.hpp"

namespace steplog::detail {

struct Comparison {
  static constexpr std::size_t max_listed = 200;

  /// In the order of the fields, but for changed sizes, which come before their elements.
  std::vector<Difference> hashed;
  std::uint64_t unlisted = 0;
  std::vector<Difference> unhashed;
  /// Each once, with a path such as `units[].hp`.
  std::vector<Difference> layout;
};

/// NaNs are all one in a state, and keep their bits in an input.
enum class Nans { fold, keep };

/// With `wanted`, only the paths that it accepts are reported.
Comparison compare(const Field& expected, const Field& actual, Nans nans = Nans::fold,
                   const std::function<bool(std::string_view)>& wanted = {});

/// `units[17].hp` as `units[].hp`.
std::string general_path(std::string_view path);

/// Keeps the first difference of each unhashed field, as it is likelier to be a cause than the later ones.
void note_unhashed(const Comparison& comparison, std::optional<std::uint64_t> step, Finding& finding);

/// Puts a comparison of the states at the failing step into `finding`.
void take_comparison(Comparison comparison, Finding& finding);
/// The same, where only fingerprints are at hand.
void take_changed_paths(const std::vector<std::string>& paths, Finding& finding);

/// One line on a finding that the state differs, at the start or at a step.
std::string describe_mismatch(const Finding& finding);
/// For a state made of stages: lists those that differ, and adds them to the message.
void name_stages(Finding& finding);

}  // namespace steplog::detail
