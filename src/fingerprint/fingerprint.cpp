#include "fingerprint/fingerprint.hpp"

#include <algorithm>
#include <array>

namespace steplog::detail {
namespace {

std::uint32_t word_of(ByteSpan bytes) { return static_cast<std::uint32_t>(xxh3(bytes.data(), bytes.size())); }

}  // namespace

std::uint32_t run_term(ByteSpan bytes, std::uint32_t key) { return mix32(word_of(bytes) ^ key); }

// Where a value is counted, and the part of its key that comes from its path.
struct Fingerprinter::Target {
  std::uint32_t slot = 0;
  std::uint32_t salt = 0;
};

// Up to four bytes of a row.
struct Fingerprinter::Cell {
  Target target;
  std::size_t offset;
  std::size_t width;
  Tag tag;
  bool upper_half;
};

// A node of the shape, with its paths already looked up.
struct Fingerprinter::Route {
  const Node* node;
  Target own;  // For a list, its size.
  std::vector<Route> children;
  std::vector<Cell> cells;  // For a list's element that holds only numbers.

  bool collect_cells(std::vector<Cell>& into, std::size_t offset) const {
    if (node->unhashed) return true;
    if (is_scalar(node->tag)) {
      into.push_back({own, offset, std::min<std::size_t>(width_of(node->tag), 4), node->tag, false});
      if (node->fixed_size == 8)
        into.push_back({{own.slot, own.salt + upper_half_key}, offset + 4, 4, node->tag, true});
      return true;
    }
    if (node->tag != Tag::structure) return false;
    return std::all_of(children.begin(), children.end(), [&](const Route& child) {
      return child.collect_cells(into, std::exchange(offset, offset + child.node->fixed_size));
    });
  }
};

struct Fingerprinter::Plan {
  explicit Plan(ByteSpan tokens) : shape(Buffer(tokens)) {}

  Shape shape;
  Route root{};
  std::size_t table_size = 0;
};

Fingerprinter::Fingerprinter(std::size_t budget, const Kernels* row_kernels)
    : budget_(budget), kernels_(row_kernels) {}

Fingerprinter::~Fingerprinter() = default;

void Fingerprinter::follow(std::span<const std::string> paths) {
  table_.assign(paths);
  plans_.clear();
  places_.forget_table();
}

Place& Fingerprinter::begin_walk() { return places_.begin_walk(); }

bool Fingerprinter::end_walk() {
  // New fields may keep coming when there is no room for them, so it asks ever more rarely.
  constexpr std::uint64_t free_tries = 64;
  has_news_ = places_.end_walk() || has_news_;
  if (!has_news_ || budget_ == 0) return false;
  return ++fruitless_tries_ <= free_tries || std::has_single_bit(fruitless_tries_);
}

void Fingerprinter::grow(ByteSpan shape) {
  const std::size_t before = paths().size();
  table_.grow(Shape(Buffer(shape)).root(), budget_);
  has_news_ = false;
  if (paths().size() != before) fruitless_tries_ = 0;
}

std::span<const std::uint16_t> Fingerprinter::take_from_walk() {
  sums_.assign(std::max<std::size_t>(paths().size(), 1), 0);
  places_.add_sums(table_, sums_);
  return cut_sums();
}

std::span<const std::uint16_t> Fingerprinter::cut_sums() {
  fingerprints_.resize(paths().size());
  for (std::size_t i = 0; i < fingerprints_.size(); ++i)
    fingerprints_[i] = static_cast<std::uint16_t>(sums_[i]);
  return fingerprints_;
}

Fingerprinter::Route Fingerprinter::route(const Node& node, const FieldPath& path, std::uint32_t slot) const {
  slot = table_.slot_of(path, slot);
  Route made{&node, {slot, word_of(bytes_of(path.text()))}, {}, {}};
  if (node.unhashed) return made;
  if (node.tag == Tag::list || node.tag == Tag::map) {
    made.own = {table_.slot_of(path.size(), slot), word_of(bytes_of(path.size().text()))};
  }
  for (const Node& child : node.children) {
    if (node.tag == Tag::map) {
      Route& entry = made.children.emplace_back(Route{&child, {}, {}, {}});
      entry.children.push_back(route(child.children[0], path.keys(), slot));
      entry.children.push_back(route(child.children[1], path.all_elements(), slot));
    } else if (node.tag == Tag::structure) {
      made.children.push_back(route(child, path.member(child.name), slot));
    } else {
      made.children.push_back(route(child, node.tag == Tag::choice ? path : path.all_elements(), slot));
    }
    Route& added = made.children.back();
    if (is_sequence(node.tag) && (child.fixed_size == 0 || !added.collect_cells(added.cells, 0))) {
      added.cells.clear();
    }
  }
  return made;
}

const Fingerprinter::Plan& Fingerprinter::plan_for(ByteSpan shape) {
  constexpr std::size_t max_plans = 32;
  auto found = std::find_if(plans_.begin(), plans_.end(),
                            [&](const auto& plan) { return same_bytes(plan->shape.tokens(), shape); });
  if (found == plans_.end()) {
    if (plans_.size() == max_plans) plans_.pop_back();
    found = plans_.insert(plans_.end(), std::make_unique<Plan>(shape));
    table_.grow((*found)->shape.root(), budget_);
  }
  std::rotate(plans_.begin(), found, found + 1);
  Plan& plan = *plans_[0];
  if (plan.table_size != paths().size()) {
    plan.root = route(plan.shape.root(), {}, 0);
    plan.table_size = paths().size();
  }
  return plan;
}

std::span<const std::uint16_t> Fingerprinter::take(const Value& state) {
  const Plan& plan = plan_for(state.shape);
  sums_.assign(paths().size(), 0);
  add(plan.root, state.data.data(), 0);
  return cut_sums();
}

void Fingerprinter::for_each_term(const Field& root, const OnTerm& on_term) const {
  Fingerprinter lister(0);
  lister.follow(paths());
  lister.on_term_ = &on_term;
  lister.sums_.assign(paths().size(), 0);
  lister.add(lister.route(root.node(), {}, 0), root.data(), 0);
}

const std::uint8_t* Fingerprinter::add(const Route& route, const std::uint8_t* data, std::uint32_t position) {
  const Field field(*route.node, data);
  if (route.node->unhashed) return field.end();
  const std::uint32_t key = route.own.salt + position;
  std::uint32_t& sum = sums_[route.own.slot];
  switch (field.tag()) {
    case Tag::text: sum += mix32(word_of(bytes_of(field.text())) ^ key); break;
    case Tag::null: sum += mix32(null_word ^ key); break;
    case Tag::choice: sum += mix32(word_of(bytes_of(route.node->label)) ^ key); [[fallthrough]];
    case Tag::structure:
      for (const Route& child : route.children) data = add(child, data, position);
      return route.children.empty() ? field.end() : data;
    case Tag::array: return add_run(route.children[0], data, field.size(), mix32(position + 1));
    case Tag::list:
    case Tag::map: {
      const auto size = load_bytes<std::uint32_t>(data);
      sum += number_term(size, Tag::u32, key);
      if (on_term_ != nullptr) (*on_term_)({field, 0, route.own.slot, key, position});
      data += 4;
      for (std::uint32_t done = 0; done < size;) {
        const auto length = load_bytes<std::uint32_t>(data);
        const Route& form = route.children[load_bytes<std::uint32_t>(data + 4)];
        data = add_run(form, data + 8, length, mix32(position + 1) + done * key_stride);
        done += length;
      }
      return data;
    }
    case Tag::same_as: sum += number_term(field.bits(), Tag::u32, key); break;
    default:
      sum += number_term(field.hashed_bits(), field.tag(), key);
      if (on_term_ != nullptr) (*on_term_)({field, 0, route.own.slot, key, position});
  }
  return field.end();
}

const std::uint8_t* Fingerprinter::add_run(const Route& form, const std::uint8_t* data, std::size_t count,
                                           std::uint32_t position) {
  const auto bytes = static_cast<std::size_t>(count * form.node->fixed_size);
  if (is_scalar(form.node->tag) && !is_float(form.node->tag)) {
    const std::uint32_t key = form.own.salt + position;
    sums_[form.own.slot] += run_term({data, bytes}, key);
    if (on_term_ != nullptr) (*on_term_)({Field(*form.node, data), count, form.own.slot, key, position});
    return data + bytes;
  }
  constexpr std::size_t min_rows = 4;
  if (kernels_ != nullptr && on_term_ == nullptr && count >= min_rows &&
      add_rows(form, data, count, position))
    return data + bytes;
  for (std::size_t i = 0; i < count; ++i, position += key_stride) data = add(form, data, position);
  return data;
}

bool Fingerprinter::add_rows(const Route& form, const std::uint8_t* data, std::size_t count,
                             std::uint32_t position) {
  const std::vector<Cell>& cells = form.cells;
  if (cells.empty()) return false;
  const auto stride = static_cast<std::size_t>(form.node->fixed_size);
  // The kernels see a double as two words, so they cannot fold its NaNs.
  for (const Cell& cell : cells) {
    if (cell.tag != Tag::f64 || !cell.upper_half) continue;
    for (std::size_t row = 0; row < count; ++row) {
      if ((load_bytes<std::uint32_t>(data + row * stride + cell.offset) << 1U) >= 0xffe00000U) return false;
    }
  }

  if (4 * cells.size() != stride || cells.size() > max_row_words ||
      std::any_of(cells.begin(), cells.end(), [](const Cell& cell) { return cell.width != 4; })) {
    for (const Cell& cell : cells) {
      const Column column{data + cell.offset, count, stride, cell.width, cell.tag == Tag::f32};
      sums_[cell.target.slot] += kernels_->fingerprint_column(column, cell.target.salt + position);
    }
    return true;
  }

  WordRows rows{data, count, cells.size(), 0, 0};
  std::array<std::uint32_t, max_row_words> keys{};
  std::array<std::uint32_t, max_row_words> sums{};
  for (std::size_t i = 0; i < cells.size(); ++i) {
    keys[i] = cells[i].target.salt + position;
    if (cells[i].tag == Tag::f32) rows.floats |= std::uint64_t{1} << i;
  }
  kernels_->fingerprint_rows(rows, keys.data(), sums.data());
  for (std::size_t i = 0; i < cells.size(); ++i) sums_[cells[i].target.slot] += sums[i];
  return true;
}

}  // namespace steplog::detail
