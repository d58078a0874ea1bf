#include "host/background_verifier.hpp"

namespace steplog::detail {

// Windows has no fork, so nothing runs in the background. The viewer marks a divergence when it comes to it.
BackgroundVerifier::BackgroundVerifier(const GameType& /*type*/, const Options& /*options*/) {}
BackgroundVerifier::~BackgroundVerifier() = default;
std::optional<BackgroundVerifier::Report> BackgroundVerifier::report() { return std::nullopt; }

}  // namespace steplog::detail
