#include "steplog/stage.hpp"

#include "session/stages/stage_scheduler.hpp"

namespace steplog {

std::optional<Step> Stage::begin_step_erased(std::uint64_t index, const detail::InputRef& input) {
  return scheduler_->fetch(*worker_, index, input);
}

void Stage::note_changes() { worker_->notes_changes = true; }

void Stage::end_step(std::uint64_t index) { scheduler_->hand_in(*worker_, index); }

std::vector<std::uint8_t> Snapshot::to_bytes() const {
  const detail::Buffer bytes = state_.encode();
  return {bytes.data(), bytes.data() + bytes.size()};
}

}  // namespace steplog
