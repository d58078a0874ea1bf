#include "session/remote/drive_server.hpp"

#include <utility>

#include "session/core.hpp"
#include "session/input/generated_input.hpp"

namespace steplog::detail {

void DriveServer::state_changed(const SessionCore& core) {
  next_index_ = core.next_to_complete();
  if (steps_left_ != 0) return;
  // The state may be a temporary, which is gone by the time that it is asked for.
  hash_ = core.state().hash();
  state_ = core.state().fields();
}

void DriveServer::await_step(SessionCore& core, const InputRef& input) {
  const Verifier* verifier = core.verifier();
  if (verifier != nullptr && verifier->gave_up()) ended_ = true;
  DriveResponse response;
  while (steps_left_ == 0 && !ended_) {
    if (std::exchange(owes_response_, true)) {
      response.next_index = next_index_;
      response.hash = hash_;
      if (verifier != nullptr) response.finding = verifier->finding();
      channel_.send(encode_message(response));
    }
    response = {};
    const std::optional<Buffer> message = channel_.receive();
    ended_ = !message;
    try {
      if (message) obey(decode_message<DriveCommand>(*message), core, input, response);
    } catch (const Error& error) {
      response.error = error.what();
    }
  }
  if (ended_) return;
  --steps_left_;
  // A step with an input of its own leaves the log's timeline for good.
  if (!input_.empty() && verifier != nullptr) {
    followed_ = std::make_shared<GeneratedInput>();
    core.leave_log();
  }
}

SuppliedInput DriveServer::supply(const Step& step, const InputRef& input) {
  if (returned_.supply(input)) return {};
  if (input_.empty()) return followed_->supply(step, input);
  loader_.load(input_, input, true);
  return {};
}

void DriveServer::take_back(std::uint64_t index, std::vector<Value>&& inputs) {
  log() != nullptr ? followed_->take_back(index, std::move(inputs)) : returned_.take_back(std::move(inputs));
}

void DriveServer::rewind(std::uint64_t target, std::uint64_t from) {
  returned_.rewind(target, from);
  followed_->rewind(target, from);
}

void DriveServer::obey(const DriveCommand& command, const SessionCore& core, const InputRef& input,
                       DriveResponse& response) {
  switch (command.kind) {
    case DriveCommand::Kind::look: return;
    case DriveCommand::Kind::step:
      if (!command.input.empty()) loader_.load(command.input, input, true);
      input_ = command.input;
      steps_left_ = command.count;
      return;
    case DriveCommand::Kind::state: response.state = state_; return;
    case DriveCommand::Kind::frame: {
      if (!core.draw())
        throw Error(Errc::invalid_argument,
                    "the game cannot be drawn: it has no draw, and never calls Session::on_draw");
      Image image(command.width, command.height);
      core.draw()(image, command.view);
      if (image.width() != command.width || image.height() != command.height) {
        throw Error(Errc::invalid_argument, "the game drew an image of another size than it was given");
      }
      response.pixels = text_of(bytes_at(image.pixels().data(), image.pixels().size_bytes()));
      return;
    }
  }
  throw Error(Errc::unsupported_format, "the game's steplog is too old for this command");
}

}  // namespace steplog::detail
