#include "log/v1/block.hpp"

#include <algorithm>

#include "log/v1/payloads.hpp"
#include "log/v1/record.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

void require(bool condition) {
  if (!condition) throw Error(Errc::damaged, "the parts of a block do not add up");
}

}  // namespace

BlockHead BlockHead::decode(ByteReader& in) {
  const BlockHead head{{in.get<std::uint64_t>(), in.get<std::uint64_t>(), in.get<std::uint32_t>(),
                        in.get<std::uint32_t>(), in.get<std::uint32_t>()},
                       in.get<std::uint32_t>(),
                       in.get<std::uint32_t>(),
                       in.get<std::uint32_t>()};
  require(head.steps != 0 && head.steps <= max_block_steps);
  require(head.finished <= head.steps && head.hashed <= head.finished);
  return head;
}

std::size_t BlockBuilder::form_of(const Value& input) {
  const auto fits = [&](std::size_t form) {
    return form < forms_.size() && forms_[form].size == input.data.size() &&
           forms_[form].shape == input.shape;
  };
  if (fits(last_form_)) return last_form_;
  const std::uint64_t hash = input.shape.digest() + input.data.size();
  std::size_t& form = form_by_hash_.try_emplace(hash, forms_.size()).first->second;
  if (!fits(form)) {
    form = forms_.size();
    forms_.push_back({input.shape, input.data.size(), 0, {}});
    input_bytes_ += input.shape.size();
    largest_shape_bytes_ = std::max<std::uint64_t>(largest_shape_bytes_, input.shape.size());
  }
  return last_form_ = form;
}

void BlockBuilder::add(const Entry& entry) {
  if (head_.steps == 0) head_.first = entry.step;
  const std::size_t number = form_of(entry.input);
  form_numbers_.put(static_cast<std::uint16_t>(number));
  forms_[number].rows.append(entry.input.data);
  ++forms_[number].count;
  input_bytes_ += entry.input.data.size();

  flags_.put(static_cast<std::uint8_t>((entry.finished ? step_finished : 0) | (entry.hash ? step_hashed : 0) |
                                       (entry.fingerprints.empty() ? 0 : step_fingerprinted)));
  if (entry.hash) hashes_.put(*entry.hash);
  if (!entry.fingerprints.empty())
    put_fingerprints(entry.fingerprints, previous_fingerprints_, print_control_, print_values_);
  paths_used_ = std::max(paths_used_, entry.fingerprints.size());
  for (const Note& note : entry.notes) {
    notes_.put(static_cast<std::uint16_t>(head_.steps));
    put_note(notes_, note);
    if (note.kind == NoteKind::state && entry.finished && !first_keyframe_)
      first_keyframe_ = entry.step.index;
  }
  ++head_.steps;
  head_.finished += entry.finished ? 1U : 0U;
  head_.hashed += entry.hash ? 1U : 0U;
}

bool BlockBuilder::full() const {
  // If a huge shape filled the block, it would be compressed again for every step.
  const std::uint64_t uncounted = largest_shape_bytes_ > mebibyte ? largest_shape_bytes_ : 0;
  return head_.steps == max_block_steps ||
         input_bytes_ - uncounted + notes_.size() + print_values_.size() >= 4 * mebibyte;
}

void BlockBuilder::seal(std::span<const std::string> paths, Buffer& out) {
  out.put(head_.first.index);
  out.put(head_.first.source_frame);
  for (const std::uint32_t number : {head_.first.phase, head_.first.dt_numerator, head_.first.dt_denominator,
                                     head_.steps, head_.finished, head_.hashed}) {
    out.put(number);
  }
  // Hashes and changed fingerprints are noise to a compressor.
  out.append(hashes_);
  out.put_sized(print_values_);

  Buffer tables;
  put_paths(tables, paths.first(paths_used_));
  tables.put(static_cast<std::uint32_t>(print_control_.size()));
  tables.put(static_cast<std::uint32_t>(forms_.size()));
  planes_.clear();
  transpose(form_numbers_.data(), head_.steps, 2, planes_.extend(form_numbers_.size()));
  for (const Form& form : forms_) {
    tables.put_sized(form.shape);
    tables.put(static_cast<std::uint32_t>(form.size));
    transpose(form.rows.data(), form.count, form.size, planes_.extend(form.rows.size()));
  }
  const std::array<ByteSpan, 5> parts{tables, flags_, planes_, print_control_, notes_};
  packer_.pack(parts, out);

  head_ = {};
  first_keyframe_.reset();
  input_bytes_ = largest_shape_bytes_ = paths_used_ = 0;
  forms_.clear();
  form_by_hash_.clear();
  previous_fingerprints_.clear();
  for (Buffer* column : {&flags_, &form_numbers_, &hashes_, &print_control_, &print_values_, &notes_})
    column->clear();
}

void merge_paths(const std::vector<std::string>& of_block, std::vector<std::string>& of_log) {
  const auto common = static_cast<std::ptrdiff_t>(std::min(of_block.size(), of_log.size()));
  require(std::equal(of_log.begin(), of_log.begin() + common, of_block.begin()));
  of_log.insert(of_log.end(), of_block.begin() + common, of_block.end());
}

void BlockReader::open(ByteSpan payload, std::vector<std::string>& paths) {
  clear();
  ByteReader in(payload);
  const BlockHead head = BlockHead::decode(in);
  const std::size_t hash_bytes = std::size_t{8} * head.hashed;
  plain_.assign(in.take(hash_bytes));
  plain_.append(in.get_sized());
  hashes_ = ByteReader(plain_.span().first(hash_bytes));
  print_values_ = ByteReader(plain_.span().subspan(hash_bytes));
  head_ = head;
  clear();
  unpacker_.unpack(in.rest(), max_block_bytes(max_snapshot_bytes_), unpacked_, [this](ByteSpan so_far) {
    find_parts(so_far);
    check_notes();
  });

  find_parts(unpacked_);
  merge_paths(paths_, paths);
  rows_.clear();
  previous_fingerprints_.clear();

  for (std::size_t i = 0; i < flags_.size(); ++i) {
    require(i < head_.finished ? (flags_[i] & step_finished) != 0 : flags_[i] == 0);
  }
  position_ = 0;
}

void BlockReader::find_parts(ByteSpan unpacked) {
  ByteReader in(unpacked);
  paths_.clear();
  get_paths(in, paths_);
  const auto control_bytes = in.get<std::uint32_t>();
  if (control_bytes > head_.steps * (2 + max_paths / 8))
    throw Error(Errc::limit, "a block has more fingerprints than the limit allows");
  find_forms(in);
  print_control_ = ByteReader(in.take(control_bytes));
  notes_ = in;
}

void BlockReader::find_forms(ByteReader& in) {
  const auto require_within_limit = [](std::uint64_t bytes) {
    if (bytes > max_input_bytes) throw Error(Errc::limit, "an input is larger than the limit of 16 MiB");
  };
  const auto count = in.get<std::uint32_t>();
  if (count > head_.steps) throw Error(Errc::limit, "a block has more forms than steps");
  forms_.clear();
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto shape_bytes = in.get<std::uint32_t>();
    require_within_limit(shape_bytes);
    const Form& form = forms_.emplace_back(Form{Buffer(in.take(shape_bytes)), in.get<std::uint32_t>()});
    require_within_limit(std::uint64_t{shape_bytes} + form.size);
  }
  flags_ = in.take(head_.steps);
  form_numbers_ = in.take(std::size_t{2} * head_.steps);
  for (std::size_t i = 0; i < head_.steps; ++i) {
    require(form_number(i) < forms_.size());
    ++forms_[form_number(i)].count;
  }
  for (Form& form : forms_) form.planes = in.take(std::uint64_t{form.size} * form.count);
}

void BlockReader::check_notes() const {
  NoteBudget budget(max_snapshot_bytes_);
  std::uint16_t step = 0;
  for (ByteReader in = notes_; !in.empty(); skip_note(in, budget)) {
    const auto position = in.get<std::uint16_t>();
    if (position > step) budget.reset();
    step = std::max(step, position);
  }
}

void BlockReader::check_and_skip() {
  for (Checkpoint ignored; !empty();) next_checkpoint(ignored);
}

void BlockReader::next(Entry& into) {
  for (std::size_t i = 0; position_ == 0 && i < forms_.size(); ++i) {
    Form& form = forms_[i];
    form.shape.share_if_large();
    form.next_row = rows_.size();
    transpose(form.planes.data(), form.size, form.count, rows_.extend(form.planes.size()));
  }
  Form& form = forms_[form_number(position_)];
  into.input.shape = form.shape;
  into.input.data.assign(rows_.span().subspan(form.next_row, form.size));
  form.next_row += form.size;
  into.finished = (flags_[position_] & step_finished) != 0;
  next_checkpoint(into);
}

void BlockReader::next_checkpoint(Checkpoint& into) {
  const std::uint8_t flags = flags_[position_];
  into.hash.reset();
  if ((flags & step_hashed) != 0) into.hash = hashes_.get<std::uint64_t>();
  into.fingerprints.clear();
  if ((flags & step_fingerprinted) != 0) {
    get_fingerprints(print_control_, print_values_, paths_.size(), previous_fingerprints_);
    into.fingerprints = previous_fingerprints_;
  }
  into.notes.clear();
  NoteBudget budget(max_snapshot_bytes_);
  while (!notes_.empty() && ByteReader(notes_).get<std::uint16_t>() == position_) {
    notes_.take(2);
    into.notes.push_back(get_note(notes_, budget));
  }
  if (++position_ == head_.steps) {
    require(hashes_.empty() && print_control_.empty() && print_values_.empty() && notes_.empty());
  }
}

}  // namespace steplog::detail
