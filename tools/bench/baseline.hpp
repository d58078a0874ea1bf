#pragma once

#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/bitset.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "bench.hpp"

namespace bench {

/// What a team would write by itself, done with care: the stream's buffer is kept, and XXH3 is the fastest.
class CerealHasher {
 public:
  template <class State>
  std::uint64_t operator()(const State& state) {
    stream_.seekp(0);
    cereal::PortableBinaryOutputArchive{stream_}(state);
    return xxh3(stream_.view().data(), static_cast<std::size_t>(stream_.tellp()));
  }

 private:
  std::ostringstream stream_;
};

}  // namespace bench
