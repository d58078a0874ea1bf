#include <cereal/archives/binary.hpp>
#include <cereal/archives/json.hpp>

#include "archive/round_trip.hpp"

namespace forms {

struct Free {
  int a = 0;
};
template <class Archive>
void serialize(Archive& ar, Free& it) {
  ar& it.a;
}

struct FreeSplit {
  int a = 0;
};
template <class Archive>
void save(Archive& ar, const FreeSplit& it, std::uint32_t version) {
  ar << cereal::make_nvp("a", it.a + static_cast<int>(version));
}
template <class Archive>
void load(Archive& ar, FreeSplit& it, std::uint32_t version) {
  ar >> cereal::make_nvp("a", it.a);
  it.a -= static_cast<int>(version);
}

class Private {
 public:
  explicit Private(int value = 0) : value_(value) {}

 private:
  friend class cereal::access;
  template <class Archive>
  void save(Archive& ar) const {
    ar(CEREAL_NVP(value_));
  }
  template <class Archive>
  void load(Archive& ar) {
    ar(CEREAL_NVP(value_));
  }
  int value_;
};

struct Minimal {
  int a = 0;
  template <class Archive>
  [[nodiscard]] std::string save_minimal(const Archive& /*ar*/, std::uint32_t version) const {
    return std::to_string(a * static_cast<int>(version));
  }
  template <class Archive>
  void load_minimal(const Archive& /*ar*/, const std::string& text, std::uint32_t version) {
    a = std::stoi(text) / static_cast<int>(version);
  }
};

struct Root {
  int id = 0;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(id));
  }
};
template <int side>
struct Side : virtual Root {
  int own = 0;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::virtual_base_class<Root>(this), CEREAL_NVP(own));
  }
};
struct Diamond : Side<0>, Side<1> {
  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::base_class<Side<0>>(this), cereal::base_class<Side<1>>(this));
  }
};

struct Specialized : Root {
  template <class Archive>
  void save(Archive& ar) const {
    ar(cereal::make_nvp("base", cereal::base_class<Root>(this)));
  }
  template <class Archive>
  void load(Archive& ar) {
    ar(cereal::make_nvp("base", cereal::base_class<Root>(this)));
  }
};

struct OwnContainer {
  std::vector<Root> items;
  float raw[2] = {};    // NOLINT(modernize-avoid-c-arrays)
  int grid[2][2] = {};  // NOLINT(modernize-avoid-c-arrays)
  template <class Archive>
  void serialize(Archive& ar) {
    cereal::size_type size = items.size();
    ar(cereal::make_size_tag(size));
    items.resize(size);
    for (Root& item : items) ar(item);
    ar(cereal::make_nvp("raw", cereal::binary_data(raw, sizeof raw)), cereal::defer(CEREAL_NVP(grid)));
    ar.serializeDeferments();
  }
};

struct Cached {
  int value = 0, cache = 0, unnamed = 0;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(value), steplog::unhashed(CEREAL_NVP(cache)), steplog::unhashed(unnamed));
  }
};

struct SaveOnly {
  template <class Archive>
  void save(Archive& ar) const {
    ar(1);
  }
};

}  // namespace forms

CEREAL_CLASS_VERSION(forms::FreeSplit, 7)
CEREAL_CLASS_VERSION(forms::Minimal, 3)
CEREAL_SPECIALIZE_FOR_ALL_ARCHIVES(forms::Specialized, cereal::specialization::member_load_save)

namespace steplog::test {

TEST_CASE("every form of Cereal function works") {
  check_type(forms::Free{1}, R"({"value0":1})");
  check_type(forms::FreeSplit{1}, R"({"a":8})");
  check_type(forms::Private{1}, R"({"value_":1})");
  check_type(forms::Minimal{2}, R"("6")");
  check_type(forms::Specialized{{4}}, R"({"base":{"id":4}})");
  check_type(
      forms::OwnContainer{{{1}, {2}}, {3, 4}, {{5, 6}, {7, 8}}},
      R"({"size":2,"items":[{"id":1},{"id":2}],"raw":[3.0,4.0],"deferments":[{"grid":[[5,6],[7,8]]}]})");
}

TEST_CASE("the fields of bases are the derived type's, and a virtual base is saved once") {
  std::vector<forms::Diamond> diamonds(2);
  diamonds[1].id = 1;
  diamonds[1].forms::Side<1>::own = 2;
  check_type(diamonds, R"([{"id":0,"own":0,"own#2":0},{"id":1,"own":0,"own#2":2}])");
}

TEST_CASE("an unhashed field is saved, and is an ordinary field to Cereal's own archives") {
  const forms::Cached cached{1, 2, 3};
  CHECK(hash_state(cached) == hash_state(forms::Cached{1, 9, 9}));
  check_type(cached, R"({"value":1,"cache":2,"value0":3})");

  std::stringstream text;
  cereal::JSONOutputArchive{text}(cached);
  CHECK(Json::parse(text.str()) == Json::parse(R"({"value0":{"value":1,"cache":2,"value0":3}})"));
  forms::Cached from_text;
  cereal::JSONInputArchive{text}(from_text);
  std::stringstream binary;
  cereal::BinaryOutputArchive{binary}(from_text);
  CHECK(binary.str() == std::string("\1\0\0\0\2\0\0\0\3\0\0\0", 12));
}

TEST_CASE("a type that can only be saved says so when it is loaded") {
  forms::SaveOnly item;
  const Error error = error_of([&] { decode(encode(item), item); });
  CHECK(error.code() == Errc::not_loadable);
  CHECK_HAS(error.what(), "forms::SaveOnly");
}

}  // namespace steplog::test
