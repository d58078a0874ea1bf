#include "cli/json/writer.hpp"

#include "archive/zoo.hpp"
#include "support/common.hpp"

namespace steplog::test {
namespace {

void write_line(std::string& into, const std::function<void(JsonWriter&)>& write) {
  JsonWriter json([&into](std::string_view text) { into += text; });
  write(json);
  json.end_line();
  into.pop_back();
}

// Each member but the last is too large to be written in one piece.
struct Large {
  std::vector<float> numbers = std::vector(20'000, 0.1F);
  std::string text = std::string(70'000, '\x1b');
  std::string bytes = std::string(70'000, '\xff');
  std::variant<int, std::vector<std::int64_t>> choice = std::vector<std::int64_t>(10'000, INT64_MIN);
  Zoo zoo;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(numbers), CEREAL_NVP(text), CEREAL_NVP(bytes), CEREAL_NVP(choice), CEREAL_NVP(zoo));
  }
};

}  // namespace

TEST_CASE("a value that is streamed in pieces reads as it would if it were written whole") {
  SEEDED_RANDOM(random);
  const Tree tree(encode(Large{.zoo = Zoo::make(random, 2)}));
  std::string streamed;
  write_line(streamed, [&](JsonWriter& json) { json.field(tree.root()); });
  CHECK((Json::parse(streamed) == to_json(tree.root())));
  CHECK(streamed.starts_with(R"({"numbers":[0.1,0.1,)"));
  CHECK(streamed.find('\x1b') == std::string::npos);
  const Json read = Json::parse(streamed);
  CHECK(read.at("bytes").at(69'999) == 255);
  CHECK(read.at("choice").at("value").at(0) == "-9223372036854775808");
}

TEST_CASE("streamed JSON keeps letters readable, and escapes what a terminal would obey") {
  std::string streamed;
  write_line(streamed, [](JsonWriter& json) { json.value("\u00e9\xc2\x9b\xe2\x80\xa8"); });
  CHECK(streamed == "\"\u00e9\\u009b\\u2028\"");
}

}  // namespace steplog::test
