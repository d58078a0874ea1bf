#include "session/stages/stage_set.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "os/system.hpp"
#include "session/current_state.hpp"

namespace steplog::detail {

std::string stage_called(std::string_view name) { return cat("stage '", printable(name), '\''); }

std::shared_ptr<const StageCopy> StageWorker::copy_state() {
  auto copy = std::make_shared<StageCopy>(StageCopy{name, {}, {}, detail::float_mode()});
  try {
    state.functions->encode(state.object, encoder, copy->value, Encoder::Fields::all);
    state.functions->hash(state.object, stream, &copy->hashed);
    if (keeps_framed_copies) copy->framed = framed_value_of(state);
  } catch (...) {
    copy->failure = std::current_exception();
    if (!copy->failure) throw;  // It is no C++ exception, but the thread being cancelled.
  }
  return copy;
}

Value StageWorker::copy_input(const InputRef& input) {
  Value copy;
  input.functions->encode(input.object, encoder, copy, Encoder::Fields::all);
  return copy;
}

std::shared_ptr<StageWorker> StageSet::add(std::string_view name, const StateRef& state,
                                           bool keeps_framed_copies) {
  const bool is_taken = std::any_of(workers_.begin(), workers_.end(),
                                    [name](const auto& worker) { return worker->name == name; });
  if (name.empty() || name.size() > max_path_bytes || name.find_first_of(".[#") != std::string_view::npos ||
      is_taken) {
    throw Error(Errc::invalid_argument,
                cat(stage_called(name), ": a name must be new, not empty, and have none of . [ #"));
  }
  auto worker = std::make_shared<StageWorker>();
  worker->name = name;
  worker->state = state;
  worker->keeps_framed_copies = keeps_framed_copies;
  worker->next = next_to_complete_;
  worker->settled = worker->copy_state();
  return workers_.emplace_back(std::move(worker));
}

void StageSet::remove(std::string_view name) {
  if (workers_.size() == 1) throw Error(Errc::misuse, "remove_stage: one stage must stay");
  const auto found = std::find_if(workers_.begin(), workers_.end(),
                                  [name](const auto& worker) { return worker->name == name; });
  if (found == workers_.end())
    throw Error(Errc::invalid_argument, cat("remove_stage: there is no ", stage_called(name)));
  (*found)->is_removed = true;
  workers_.erase(found);
}

// That a stage was added or removed since the last step is no change of its state.
void StageSet::show(const StageCopies& as_begun) {
  for (std::shared_ptr<const StageCopy>& shown : complete_) {
    for (const auto& copy : as_begun) {
      if (copy->stage == shown->stage) shown = copy;
    }
  }
}

void StageSet::complete(StageCopies copies) {
  ++next_to_complete_;
  complete_ = std::move(copies);
  for (std::size_t i = 0; i < workers_.size(); ++i) workers_[i]->settled = complete_[i];
}

void StageSet::settle(std::uint64_t index) {
  next_to_complete_ = index;
  complete_.clear();
  for (const auto& worker : workers_) {
    worker->next = index;
    complete_.push_back(worker->settled = worker->copy_state());
  }
}

StateRef StageSet::state() {
  constexpr auto hash = [](const void* self, HashStream& /*stream*/, Buffer* /*sink*/) {
    HashState stream;
    kernels().hash_begin(stream);
    for (const auto& copy : static_cast<const StageSet*>(self)->complete_) {
      kernels().hash_more(stream, copy->whole().hashed.data(), copy->hashed.size());
    }
    return kernels().hash_end(stream);
  };
  constexpr auto encode = [](const void* self, Encoder& encoder, Value& into, Encoder::Fields /*fields*/) {
    encoder.build(into, [&] {
      encoder.on_structure([&] {
        for (const auto& copy : static_cast<const StageSet*>(self)->complete_) {
          const bool is_framed = encoder.notes_framing() && !copy->whole().framed.empty();
          encoder.on_encoded_member(copy->stage.c_str(), is_framed ? copy->framed : copy->whole().value);
        }
      });
    });
  };
  const auto load = [](void* self, Loader& loader, const Field& from, Fit fit, std::uint64_t budget_bytes) {
    static_cast<StageSet*>(self)->load(loader, from, fit, budget_bytes);
  };
  static constexpr StateFunctions functions{hash, nullptr, encode};
  return {this, &functions, load, &typeid(StageSet), false};
}

// The stages take the order that they were saved in, since the hash depends on it. If the fit allows for new
// stages, they come last and keep their states.
void StageSet::load(Loader& loader, const Field& saved, Fit fit, std::uint64_t budget_bytes) {
  std::vector<std::shared_ptr<StageWorker>> new_stages;
  for (const auto& worker : workers_) {
    if (saved.member(worker->name)) continue;
    if (fit != Fit::tolerant)
      throw Error(Errc::layout_changed, cat(stage_called(worker->name), " is not in the saved state"));
    new_stages.push_back(worker);
  }
  std::vector<std::shared_ptr<StageWorker>> ordered;
  for (const Field& member : saved.children()) {
    const auto found = std::find_if(workers_.begin(), workers_.end(),
                                    [&](const auto& w) { return w->name == member.node().name; });
    if (found != workers_.end()) {
      ordered.push_back(*found);
    } else if (fit != Fit::tolerant) {
      throw Error(Errc::layout_changed,
                  cat(stage_called(member.node().name), " is in the saved state, and was not added"));
    }
  }
  for (const auto& worker : ordered)
    worker->state.load(const_cast<void*>(worker->state.object), loader, *saved.member(worker->name), fit,
                       budget_bytes);
  workers_ = std::move(ordered);
  workers_.insert(workers_.end(), new_stages.begin(), new_stages.end());
  settle(next_to_complete_);
}

std::uint32_t StageSet::float_mode() const {
  std::uint32_t mode = 0;
  for (const auto& copy : complete_) mode |= copy->float_mode;
  return mode;
}

}  // namespace steplog::detail
