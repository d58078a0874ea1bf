// What libFuzzer calls. Its last argument is the corpus folder, which is named after the target.

#include <algorithm>

#include "base/text.hpp"
#include "fuzz/targets.hpp"
#include "os/file.hpp"
#include "steplog/error.hpp"

namespace {
const steplog::test::FuzzTarget* chosen_target = nullptr;
}

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  using namespace steplog::detail;
  // The path may also be of one input in that folder, to run it again.
  const Path given = (*argv)[*argc - 1];
  const Path corpus = std::filesystem::is_regular_file(given) ? given.parent_path() : given;
  for (const steplog::test::FuzzTarget& target : steplog::test::fuzz_targets()) {
    if (target.name == corpus.filename()) chosen_target = &target;
  }
  if (chosen_target == nullptr)
    throw std::invalid_argument("no target is called " + corpus.filename().string());
  std::filesystem::create_directories(corpus);
  for (int number = 0; const Buffer& seed : chosen_target->seeds())
    write_file(corpus / cat("seed", number++), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    chosen_target->run({data, size});
  } catch (const steplog::Error&) {  // Refusing is right.
  }
  return 0;
}
