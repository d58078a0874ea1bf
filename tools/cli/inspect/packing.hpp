#pragma once

#include "cli/inspect/sample.hpp"
#include "cli/json/value.hpp"

namespace steplog::cli {

/// Returns the samples of one run or two as web/samples.js reads them. It takes moments outward from the
/// center, until the result has about `max_bytes` as text. Moments are counted from `origin`.
///
/// Each sample is a row of cells. The page gets the last run's row, and the bits by which the first run's
/// differs from that. It gets those whole for the center, and otherwise only the bits that each step flips,
/// which can be applied in either direction.
Json pack_samples(const std::vector<SampledRun>& runs, const Moments& wanted, std::uint64_t origin,
                  std::uint64_t max_bytes);

}  // namespace steplog::cli
