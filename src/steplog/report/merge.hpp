#pragma once

#include "steplog/analysis/json_value.hpp"
#include "steplog/analysis/shards.hpp"

namespace steplog::detail {

/// Says in a report which shard it is. A shard that got no recordings has nothing that could fail.
void add_shard(const Shard& shard, Json& report);

/// Joins JSON reports into one. Throws if a file is no report, or if the shards of a corpus are not all
/// there exactly once.
Json merge_reports(const std::vector<Path>& files);

}  // namespace steplog::detail
