#include "log/v1/block.hpp"

#include <algorithm>

#include "log/v1/payloads.hpp"
#include "log/v1/record.hpp"
#include "steplog/detail/base/kernels.hpp"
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
  const std::uint64_t hash = xxh3(input.shape.data(), input.shape.size()) + input.data.size();
  std::size_t& form = form_by_hash_.try_emplace(hash, forms_.size()).first->second;
  if (!fits(form)) {
    form = forms_.size();
    forms_.push_back({input.shape, input.data.size(), 0, {}});
    input_bytes_ += input.shape.size();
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
  return head_.steps == max_block_steps ||
         input_bytes_ + notes_.size() + print_values_.size() >= 4 * mebibyte;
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
  input_bytes_ = paths_used_ = 0;
  forms_.clear();
  form_by_hash_.clear();
  previous_fingerprints_.clear();
  for (Buffer* column : {&flags_, &form_numbers_, &hashes_, &print_control_, &print_values_, &notes_})
    column->clear();
}

void BlockReader::open(ByteSpan payload, std::uint64_t max_bytes, std::vector<std::string>& paths) {
  clear();
  ByteReader in(payload);
  const BlockHead head = BlockHead::decode(in);
  const std::size_t hash_bytes = std::size_t{8} * head.hashed;
  plain_.assign(in.take(hash_bytes));
  plain_.append(in.get_sized());
  hashes_ = ByteReader(plain_.span().first(hash_bytes));
  print_values_ = ByteReader(plain_.span().subspan(hash_bytes));
  unpacker_.unpack(in.rest(), max_bytes, unpacked_);
  head_ = head;
  clear();

  in = ByteReader(unpacked_);
  std::vector<std::string> own_paths;
  get_paths(in, own_paths);
  table_size_ = own_paths.size();
  const auto common = static_cast<std::ptrdiff_t>(std::min(own_paths.size(), paths.size()));
  require(std::equal(paths.begin(), paths.begin() + common, own_paths.begin()));
  if (own_paths.size() > paths.size()) paths = std::move(own_paths);
  const auto control_bytes = in.get<std::uint32_t>();
  read_forms(in);
  print_control_ = ByteReader(in.take(control_bytes));
  notes_ = in;
  previous_fingerprints_.clear();

  for (std::size_t i = 0; i < flags_.size(); ++i) {
    require(i < head_.finished ? (flags_[i] & step_finished) != 0 : flags_[i] == 0);
  }
  position_ = 0;
}

void BlockReader::read_forms(ByteReader& in) {
  const auto count = in.get<std::uint32_t>();
  require(count <= head_.steps);
  forms_.clear();
  for (std::uint32_t i = 0; i < count; ++i) {
    const Form& form = forms_.emplace_back(Form{in.get_sized(), in.get<std::uint32_t>(), 0, 0});
    if (form.shape.size() + std::uint64_t{form.size} > max_input_bytes) {
      throw Error(Errc::limit, "an input is larger than the limit of 16 MiB");
    }
  }
  flags_ = in.take(head_.steps);
  form_numbers_ = in.take(std::size_t{2} * head_.steps);
  for (std::size_t i = 0; i < head_.steps; ++i) {
    const std::size_t number = form_numbers_[i] + std::size_t{256} * form_numbers_[head_.steps + i];
    require(number < forms_.size());
    ++forms_[number].left;
  }
  rows_.clear();
  for (Form& form : forms_) {
    const ByteSpan planes = in.take(std::uint64_t{form.size} * form.left);
    form.next_row = rows_.size();
    transpose(planes.data(), form.size, form.left, rows_.extend(planes.size()));
  }
}

void BlockReader::next(Entry& into) {
  Form& form = forms_[form_numbers_[position_] + std::size_t{256} * form_numbers_[head_.steps + position_]];
  into.input.shape.assign(form.shape);
  into.input.data.assign(rows_.span().subspan(form.next_row, form.size));
  form.next_row += form.size;

  const std::uint8_t flags = flags_[position_];
  into.finished = (flags & step_finished) != 0;
  into.hash.reset();
  if ((flags & step_hashed) != 0) into.hash = hashes_.get<std::uint64_t>();
  into.fingerprints.clear();
  if ((flags & step_fingerprinted) != 0) {
    get_fingerprints(print_control_, print_values_, table_size_, previous_fingerprints_);
    into.fingerprints = previous_fingerprints_;
  }
  into.notes.clear();
  while (!notes_.empty() && ByteReader(notes_).get<std::uint16_t>() == position_) {
    notes_.take(2);
    if (into.notes.size() == max_step_notes) throw Error(Errc::limit, "a step has too many notes");
    into.notes.push_back(get_note(notes_));
  }
  if (++position_ == head_.steps) {
    require(hashes_.empty() && print_control_.empty() && print_values_.empty() && notes_.empty());
  }
}

}  // namespace steplog::detail
