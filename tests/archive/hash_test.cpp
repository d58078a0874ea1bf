#include <random>

#include "archive/round_trip.hpp"
#include "archive/rows.hpp"
#include "fingerprint/fingerprint.hpp"

namespace steplog::test {
namespace {

std::vector<std::uint16_t> fingerprints_of(const Value& value, const Kernels* row_kernels) {
  Fingerprinter fingerprinter(128, row_kernels);
  const auto fingerprints = fingerprinter.take(value);
  return {fingerprints.begin(), fingerprints.end()};
}

}  // namespace

TEST_CASE("the hash is XXH3 of the bytes that the format gives") {
  const auto state =
      std::tuple(std::int16_t{-2}, std::string("hi"), std::vector{1.0F}, std::array<std::uint8_t, 2>{7, 8},
                 std::optional<bool>(true), std::unique_ptr<int>(), std::variant<int, char>('c'));
  Buffer bytes;
  bytes.put(std::uint16_t{0xfffe});
  bytes.put(std::uint64_t{2});
  bytes.append(bytes_of("hi"));
  bytes.put(std::uint64_t{1});
  bytes.put(std::uint32_t{0x3f800000});
  bytes.append(std::array<std::uint8_t, 10>{7, 8, 1, 1, 0, 1, 0, 0, 0, 'c'});
  CHECK(hash_state(state) == xxh3(bytes.data(), bytes.size()));
  CHECK(hash_state(std::tuple()) == 0x2d06800538d394c2U);  // xxHash's own vector for no input.
}

TEST_CASE("hashes equal the vectors published in the format's description") {
  const std::string published = read_text(source_path("docs/format.md"));
  const auto check = [&](std::string_view value, std::uint64_t hash) {
    CHECK_HAS(published, cat('`', value, "` | `", hex(hash), '`'));
  };
#define CHECK_VECTOR(...) check(#__VA_ARGS__, hash_state(__VA_ARGS__))
  CHECK_VECTOR(std::int32_t{1});
  CHECK_VECTOR(-0.0);
  CHECK_VECTOR(std::string("steplog"));
  CHECK_VECTOR(std::vector<float>(1000, 0.5F));
  CHECK_VECTOR(std::unordered_set<std::string>{"a", "b", "c"});
  CHECK_VECTOR(std::mt19937(1));
#undef CHECK_VECTOR
}

TEST_CASE("the hash has one NaN, two zeros, and sees where a boundary lies") {
  CHECK(hash_state(NAN) == hash_state(std::bit_cast<float>(0xff800001U)));
  CHECK(hash_state(std::nan("1")) == hash_state(-std::nan("2")));
  CHECK(hash_state(NAN) != hash_state(INFINITY));
  CHECK(hash_state(0.0F) != hash_state(-0.0F));
  CHECK(hash_state(Strings{"ab", "c"}) != hash_state(Strings{"a", "bc"}));
}

TEMPLATE_TEST_CASE("each fast path equals the simple one", "", Packed, Doubles, Padded, Branching,
                   PartlyHashed) {
  SEEDED_RANDOM(random);
  for (const std::size_t count : {0U, 1U, 3U, 4U, 7U, 33U, 65U, 130U, 1023U, 1024U, 1025U, 2500U}) {
    for (const bool with_nans : {false, true}) {
      INFO(count << " rows, NaNs: " << with_nans);
      const std::vector<TestType> rows = make_rows<TestType>(random, count, with_nans);
      const std::list<TestType> scattered(rows.begin(), rows.end());
      REQUIRE(hash_state(rows) == plain_hash(rows));
      REQUIRE(hash_state(rows) == hash_state(scattered));
      const Value value = encode(rows);
      REQUIRE(value == encode(scattered));
      const std::vector<std::uint16_t> simple = fingerprints_of(value, nullptr);
      REQUIRE(fingerprints_of(value, &kernels()) == simple);
      REQUIRE(fingerprints_of(value, &baseline_kernels) == simple);
      Value hashed_only;
      Encoder().encode(rows, hashed_only, Encoder::Fields::hashed);
      REQUIRE(fingerprints_of(hashed_only, &kernels()) == simple);
    }
  }
}

TEST_CASE("the probe finds which rows are packed") {
  SEEDED_RANDOM(random);
  const RowLayout packed = inspect_rows(make_rows<Packed>(random, 9, false).data(), 9);
  CHECK((packed.flat && packed.packed && packed.floats == 0b11));
  CHECK(inspect_rows(make_rows<Doubles>(random, 9, false).data(), 9).double_halves == 0b10);
  const RowLayout padded = inspect_rows(make_rows<Padded>(random, 9, false).data(), 9);
  CHECK((padded.flat && !padded.packed && padded.bytes == 15));
}

TEST_CASE("every set of kernels finds a NaN anywhere, and hashes alike") {
  std::vector<float> floats(999, 1);
  const WordRows rows{bytes_at(floats.data(), 0).data(), 333, 3, 0b101, 0};
  for (const Kernels* set : {&baseline_kernels, &kernels()}) {
    for (std::size_t i = 0; i < floats.size(); ++i) {
      floats[i] = -NAN;
      REQUIRE(set->may_hold_nan(rows) == (i % 3 != 1));
      floats[i] = -INFINITY;
    }
    CHECK(set->hash(floats.data(), 3996) == xxh3(floats.data(), 3996));
  }
}

}  // namespace steplog::test
