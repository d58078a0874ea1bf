#pragma once

#include "cli/corpus/shards.hpp"
#include "cli/json/value.hpp"

namespace steplog::cli {

/// Says in a report which shard it is. A shard that got no recordings has nothing that could fail.
void add_shard(const Shard& shard, Json& report);

/// Joins JSON reports into one. Throws if a file is no report, or if the shards of a corpus are not all
/// there exactly once.
Json merge_reports(const std::vector<Path>& files);

}  // namespace steplog::cli
