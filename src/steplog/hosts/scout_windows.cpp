#include "steplog/hosts/scout.hpp"

namespace steplog::detail {

// With no fork there is no scout, and the viewer marks a divergence when it comes to it.
Scout::Scout(const GameType& /*type*/, const Options& /*options*/) {}
Scout::~Scout() = default;
std::optional<Scout::Report> Scout::report() { return std::nullopt; }

}  // namespace steplog::detail
