#include "steplog/detail/base/limits.hpp"

#include "base/text.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {

void throw_nests_too_deeply() {
  throw Error(Errc::limit,
              cat("a value nests more than ", max_nesting,
                  " levels deep; serialize a long chain of pointers as a list, or with cereal::defer"));
}

}  // namespace steplog::detail
