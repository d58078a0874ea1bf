#include "session/peers/peer_impl.hpp"

#include "base/text.hpp"
#include "session/session_impl.hpp"

namespace steplog::detail {
namespace {

std::string desync_heading(const Desync& desync) {
  return desync.earliest_step == desync.step
             ? cat("step ", desync.step, " differs from the peer's")
             : cat("one of steps ", desync.earliest_step, " to ", desync.step, " differs from the peer's");
}

std::string describe_sketch_differences(const SketchDifferences& found) {
  constexpr std::size_t most_named = 3;
  if (found.fields.empty())
    return found.is_complete ? ", in something that only the peer's state has"
                             : ", in too many fields to name";
  std::string text;
  for (const Desync::Field& field : std::span(found.fields).first(std::min(found.fields.size(), most_named)))
    text +=
        cat(text.empty() ? ": " : "; ", field.path,
            field.own_value.empty() ? " differs"
                                    : cat(" is ", field.own_value, " here and ", field.peer_value, " there"));
  return found.fields.size() > most_named || !found.is_complete ? text + "; and more" : text;
}

}  // namespace

PeerImpl::PeerImpl(SessionImpl& session, std::uint64_t max_state_bytes) : session_(session) {
  session_.use_recent_steps("Peer", [&](RecentSteps& recent, std::uint64_t /*next*/) {
    wish_for_states_ = recent.keep_states(max_state_bytes);
  });
}

// A stranger may send any number of hashes from the future, and those that are furthest off make way.
void PeerImpl::add_hash(std::uint64_t step, std::uint64_t hash) {
  constexpr std::size_t max_waiting = 8192;
  waiting_[step] = hash;
  if (waiting_.size() <= max_waiting) return;
  waiting_.erase(std::prev(waiting_.end()));
  ++missed_;
}

std::optional<Error> PeerImpl::add_packet(ByteSpan bytes) {
  try {
    Packet packet = decode_packet(bytes);
    for (const auto& [step, hash] : packet.hashes) add_hash(step, hash);
    if (!received_ || packet.step < received_->step) received_ = std::move(packet);
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

std::optional<std::uint64_t> PeerImpl::own_hash(const RecentSteps& recent, std::uint64_t step) const {
  const RecentStep* own = kept_.contains(step + 1) ? &kept_.at(step + 1) : recent.find(step);
  return own != nullptr ? own->hash : std::nullopt;
}

// The peer has seen a hash of this game's that differs, and waits for an answer about that step.
std::optional<std::uint64_t> PeerImpl::step_taken_on_trust(const RecentSteps& recent, std::uint64_t end) {
  if (!received_ || received_->step >= end) return std::nullopt;
  const std::uint64_t step = received_->step;
  const std::optional<std::uint64_t> own = own_hash(recent, step);
  if (!own || !received_->hashes.contains(step)) return step;
  if (own == received_->hashes.at(step))
    received_.reset();  // The peer is mistaken, and must not block a later packet.
  return std::nullopt;
}

std::optional<std::uint64_t> PeerImpl::compare_hashes(const RecentSteps& recent, std::uint64_t end) {
  std::optional<std::uint64_t> first;
  for (; !waiting_.empty() && waiting_.begin()->first < end; waiting_.erase(waiting_.begin())) {
    const auto [step, hash] = *waiting_.begin();
    const std::optional<std::uint64_t> own = own_hash(recent, step);
    ++(own ? checked_ : missed_);
    if (!own) continue;
    if (own != hash) {
      first = first.value_or(step);
    } else if (!desync_ || step < desync_->step) {
      agreed_.insert(step);
    }
  }
  while (agreed_.size() > session_.options().recent_steps) agreed_.erase(agreed_.begin());
  return first;
}

std::uint64_t PeerImpl::step_after_agreement(std::uint64_t differing_step) const {
  const auto later = agreed_.lower_bound(differing_step);
  return later != agreed_.begin() ? *std::prev(later) + 1
                                  : std::min(session_.options().first_index, differing_step);
}

void PeerImpl::check(std::uint64_t first_unconfirmed) {
  bool has_moved = false;
  session_.use_recent_steps("check", [&](const RecentSteps& recent, std::uint64_t next_to_complete) {
    const std::uint64_t end = std::min(first_unconfirmed, next_to_complete);
    std::optional<std::uint64_t> step = compare_hashes(recent, end);
    if (const auto trusted = step_taken_on_trust(recent, end); trusted && (!step || trusted < step))
      step = trusted;
    has_moved = step && (!desync_ || *step < desync_->step);
    if (!has_moved) return;
    desync_ = {.step = *step};
    kept_.merge(recent.copy(step_after_agreement(*step), *step));
    kept_.erase(kept_.upper_bound(*step + 1), kept_.end());
    kept_.try_emplace(*step + 1);
  });
  if (!desync_ || desync_->is_explained) return;
  desync_->earliest_step = step_after_agreement(desync_->step);
  desync_->message = desync_heading(*desync_);
  if (has_moved) prepare_packet();
  if (received_ && received_->step == desync_->step) read_packet();
}

void PeerImpl::prepare_packet() {
  const RecentStep& own = kept_.at(desync_->step + 1);
  own_sketch_.reset();
  try {
    if (own.state) own_sketch_ = make_sketch(*own.state, own.input);
  } catch (const Error&) {  // Without a sketch, the packet still names the step.
  }
  Packet packet{desync_->step, {}, own_sketch_};
  for (const auto& [next_index, kept] : kept_) {
    if (kept.hash && next_index != 0 && next_index >= desync_->earliest_step)
      packet.hashes[next_index - 1] = *kept.hash;
    if (packet.hashes.size() > Packet::max_hashes) packet.hashes.erase(packet.hashes.begin());
  }
  packet_due_ = encode_packet(packet);
}

void PeerImpl::read_packet() {
  const RecentStep& own = kept_.at(desync_->step + 1);
  std::optional<Sketch> peers = std::exchange(received_, std::nullopt)->sketch;
  desync_->is_explained = true;
  if (!own_sketch_ || !peers) {
    desync_->message += cat("; the fields are not known, since ", own_sketch_ ? "the peer" : "this game",
                            " has not kept that state");
    return;
  }
  SketchDifferences found = compare_sketches(*own_sketch_, std::move(*peers), *own.state, own.input);
  desync_->message += describe_sketch_differences(found);
  desync_->fields = std::move(found.fields);
}

std::optional<Error> PeerImpl::save_log(const Path& path) {
  if (!desync_) return Error(Errc::misuse, "save_log: there is no desync");
  const std::string marker = "steplog: " + desync_->message;
  if (session_.recording()) {
    session_.mark(marker);
    return session_.save_log(path);
  }
  try {
    session_.use_recent_steps("save_log", [&](const RecentSteps& recent, std::uint64_t /*next*/) {
      recent.write_log(kept_, path, marker);
    });
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

}  // namespace steplog::detail
