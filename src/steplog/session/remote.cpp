#include "steplog/session/remote.hpp"

namespace steplog::detail {

void Remote::note_state(std::uint64_t next_index, Sample& state) {
  next_index_ = next_index;
  if (steps_left_ != 0) return;
  // The state may be a temporary, which is gone by the time that it is asked for.
  hash_ = state.hash();
  state_ = state.snapshot().value;
}

void Remote::await_step(const InputRef& input, const Playback* playback, const DrawFunction& draw) {
  if (playback != nullptr && playback->stuck()) ended_ = true;
  Answer answer;
  while (steps_left_ == 0 && !ended_) {
    if (std::exchange(owes_answer_, true)) {
      answer.next_index = next_index_;
      answer.hash = hash_;
      if (playback != nullptr) answer.finding = playback->checker().finding();
      channel_.send(encode_message(answer));
    }
    answer = {};
    const std::optional<Buffer> message = channel_.receive();
    try {
      message ? obey(decode_message<Order>(*message), input, draw, answer) : void(ended_ = true);
    } catch (const Error& error) {
      answer.error = error.what();
    }
  }
  if (!ended_) --steps_left_;
}

void Remote::obey(const Order& order, const InputRef& input, const DrawFunction& draw, Answer& answer) {
  switch (order.kind) {
    case Order::Kind::look: return;
    case Order::Kind::step:
      if (!order.input.empty()) loader_.load(order.input, input, true);
      input_ = order.input;
      steps_left_ = order.count;
      return;
    case Order::Kind::state: answer.state = state_; return;
    case Order::Kind::frame: {
      if (!draw)
        throw Error(Errc::invalid_argument,
                    "the game cannot be drawn: it has no draw, and never calls Session::on_draw");
      Image image(order.width, order.height);
      draw(image, order.view);
      if (image.width() != order.width || image.height() != order.height) {
        throw Error(Errc::invalid_argument, "the game drew an image of another size than it was given");
      }
      answer.pixels = text_of(bytes_at(image.pixels().data(), image.pixels().size_bytes()));
      return;
    }
  }
  throw Error(Errc::unsupported_format, "the game's steplog is too old for this command");
}

}  // namespace steplog::detail
