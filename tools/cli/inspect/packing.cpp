#include "cli/inspect/packing.hpp"

#include <zlib.h>

#include <cereal/external/base64.hpp>
#include <nlohmann/json.hpp>

#include "cli/inspect/field_table.hpp"
#include "cli/system/interrupt.hpp"
#include "run/describe_input.hpp"

namespace steplog::cli {
namespace {

using CellRow = std::vector<TableCell>;

std::string base64_of(ByteSpan bytes) { return cereal::base64::encode(bytes.data(), bytes.size()); }

// Browsers can inflate this, and not all of them know zstd.
std::string deflated(ByteSpan bytes) {
  uLongf size = compressBound(static_cast<uLong>(bytes.size()));
  std::vector<std::uint8_t> packed(size);
  if (compress(packed.data(), &size, bytes.data(), static_cast<uLong>(bytes.size())) != Z_OK)
    throw std::bad_alloc();
  return base64_of({packed.data(), size});
}

TableCell flipped(TableCell a, TableCell b) {
  return {static_cast<TableCell::Kind>(static_cast<unsigned>(a.kind) ^ static_cast<unsigned>(b.kind)),
          a.bits ^ b.bits};
}
TableCell cell_at(const CellRow& row, std::size_t field) {
  return field < row.size() ? row[field] : TableCell();
}

// Appends a count, and then 13 bytes for each cell that differs: the distance from the field before, the kind
// and the bits. They are laid out byte by byte, since the same byte of each is most alike.
void put_flips(const CellRow& from, const CellRow& to, Buffer& out) {
  constexpr std::size_t width = 13;
  std::vector<std::array<std::uint8_t, width>> flips;
  for (std::size_t field = 0, last = 0; field < std::max(from.size(), to.size()); ++field) {
    const TableCell flip = flipped(cell_at(from, field), cell_at(to, field));
    if (flip == TableCell()) continue;
    std::uint8_t* bytes = flips.emplace_back().data();
    store_bytes(bytes, static_cast<std::uint32_t>(field - std::exchange(last, field)));
    bytes[4] = static_cast<std::uint8_t>(flip.kind);
    store_bytes(bytes + 5, flip.bits);
  }
  out.put(static_cast<std::uint32_t>(flips.size()));
  for (std::size_t byte = 0; byte < width; ++byte) {
    for (const auto& flip : flips) out.put(flip[byte]);
  }
}

unsigned bit_of(SamplePart part) { return 1U << static_cast<unsigned>(part); }

unsigned known_parts(const Sample& sample) {
  return (sample.state ? bit_of(SamplePart::hashed_state) : 0) |
         (sample.state && !sample.is_hashed_only ? bit_of(SamplePart::unhashed_state) : 0) |
         (sample.input.empty() ? 0 : bit_of(SamplePart::input)) |
         (sample.watched.empty() ? 0 : bit_of(SamplePart::watched));
}

class SamplePacker {
 public:
  SamplePacker(const std::vector<SampledRun>& runs, const Moments& wanted, std::uint64_t max_bytes)
      : runs_(runs), wanted_(wanted), max_bytes_(max_bytes) {}

  Json pack(std::uint64_t origin) {
    Rows earlier = rows_at(wanted_.center);
    Rows later = earlier;
    const std::string center = flips_between({}, later);
    std::map<std::uint64_t, std::string> steps;  // By the moment that each leads to.
    std::uint64_t first = wanted_.center;
    std::uint64_t last = wanted_.center;
    // The step that leads to the center comes first, since the page is about what that one changed.
    for (bool has_grown = true; has_grown && has_room();) {
      has_grown = first > wanted_.first && has_sample(first - 1);
      if (has_grown) {
        steps[first] = step_to(first - 1, earlier);
        --first;
      }
      if (last < wanted_.last && has_sample(last + 1) && has_room()) {
        has_grown = true;
        ++last;
        steps[last] = step_to(last, later);
      }
    }
    const std::string table = json_text(table_.json());
    Json json{{"first", first - origin}, {"center", wanted_.center - origin},
              {"last", last - origin},   {"table", deflated(bytes_of(table))},
              {"at_center", center},     {"steps", Json::array()}};
    for (auto& step : steps) json["steps"].push_back(std::move(step.second));
    add_moments(first, last, json);
    return json;
  }

 private:
  /// Where the last run is not known, `base` has the first run's cells.
  struct Rows {
    CellRow base;
    CellRow difference;
  };

  [[nodiscard]] static const Sample& sample_of(const SampledRun& run, std::uint64_t moment) {
    static const Sample unknown;
    const auto found = run.samples.find(moment);
    return found != run.samples.end() ? found->second : unknown;
  }
  [[nodiscard]] bool has_sample(std::uint64_t moment) const {
    return std::any_of(runs_.begin(), runs_.end(),
                       [moment](const SampledRun& run) { return run.samples.contains(moment); });
  }
  // The rest is for the frames and the table. The browser holds all the flips and strings, inflated.
  [[nodiscard]] bool has_room() const {
    return packed_bytes_ < max_bytes_ * 3 / 5 && inflated_bytes_ + table_.string_bytes() < 16 * max_bytes_;
  }

  Rows rows_at(std::uint64_t moment) {
    throw_if_interrupted();
    const Sample& a = sample_of(runs_.front(), moment);
    const Sample& b = sample_of(runs_.back(), moment);
    Rows rows{table_.cells_of(b), {}};
    if (runs_.size() == 1) return rows;
    const CellRow first = table_.cells_of(a);
    rows.base.resize(table_.size());
    rows.difference.resize(table_.size());
    const unsigned known_a = known_parts(a);
    const unsigned known_b = known_parts(b);
    for (std::size_t field = 0; field < table_.size(); ++field) {
      const unsigned part = bit_of(table_.part_of(field));
      if ((known_b & part) == 0) rows.base[field] = (known_a & part) != 0 ? first[field] : TableCell();
      if ((known_a & known_b & part) != 0) rows.difference[field] = flipped(first[field], rows.base[field]);
    }
    return rows;
  }

  std::string flips_between(const Rows& from, const Rows& to) {
    Buffer flips;
    put_flips(from.base, to.base, flips);
    put_flips(from.difference, to.difference, flips);
    std::string text = deflated(flips);
    inflated_bytes_ += flips.size();
    packed_bytes_ += text.size();
    return text;
  }

  std::string step_to(std::uint64_t moment, Rows& rows) {
    const Rows before = std::exchange(rows, rows_at(moment));
    return flips_between(before, rows);
  }

  // Frames get a quarter of the page, and those nearest to the center come first.
  void add_moments(std::uint64_t first, std::uint64_t last, Json& json) const {
    std::vector<std::uint64_t> moments;
    for (std::uint64_t moment = first; moment <= last; ++moment) moments.push_back(moment);
    const auto distance = [this](std::uint64_t moment) {
      return std::max(moment, wanted_.center) - std::min(moment, wanted_.center);
    };
    std::stable_sort(moments.begin(), moments.end(),
                     [&](std::uint64_t a, std::uint64_t b) { return distance(a) < distance(b); });
    std::map<std::string_view, std::size_t> frame_numbers;
    std::uint64_t frame_bytes = 0;
    json["frames"] = Json::array();
    for (const std::uint64_t moment : moments) {
      const bool has_room_for_frames = frame_bytes < max_bytes_ / 4;
      for (const SampledRun& run : runs_) {
        const Sample& sample = sample_of(run, moment);
        Json about{{"known", known_parts(sample)}};
        if (sample.is_assumed) about["is_assumed"] = true;
        if (!sample.input.empty()) about["input"] = describe_input(Tree(sample.input).root());
        if (!sample.frame.empty() && has_room_for_frames) {
          const auto [number, is_new] =
              frame_numbers.try_emplace(text_of(sample.frame), frame_numbers.size());
          if (is_new)
            frame_bytes +=
                json["frames"].emplace_back(base64_of(sample.frame)).get_ref<std::string&>().size();
          about["frame"] = number->second;
        }
        json["moments"][static_cast<std::size_t>(moment - first)].push_back(std::move(about));
      }
    }
  }

  const std::vector<SampledRun>& runs_;
  Moments wanted_;
  std::uint64_t max_bytes_;
  FieldTable table_;
  std::uint64_t packed_bytes_ = 0;
  std::uint64_t inflated_bytes_ = 0;
};

}  // namespace

Json pack_samples(const std::vector<SampledRun>& runs, const Moments& wanted, std::uint64_t origin,
                  std::uint64_t max_bytes) {
  return SamplePacker(runs, wanted, max_bytes).pack(origin);
}

}  // namespace steplog::cli
