// Three video effects, each on a thread of its own and several frames ahead of the next.
//
//   --depth N      frames in each queue; 0 runs the stages in series (default 2)
//   --jitter SEED  delays each stage at random
//   --steps N      how many frames to make (default 300)
//   --bloom N      turns the knob that inserts a fourth stage, from step N for 60 steps
//   --reload N     saves before step N, with frames in flight, and loads that
//   --naive        saves the stages as they are at that instant, and so out of phase

#include <cstdio>
#include <list>
#include <thread>

#include "../arguments.hpp"
#include "effects.hpp"
#include "queue.hpp"

namespace video {
namespace {

class Mixer {
 public:
  Mixer(steplog::Session& session, const examples::Arguments& given)
      : session_(session), given_(given), depth_(static_cast<std::size_t>(given.number("--depth", 2))) {
    add(links_.end(), "source", {paint_source, {1, 30}});
    add(links_.end(), "warp", {paint_warp, {1, 90}});
    add(links_.end(), "tint", {paint_tint, {1, 10}});
    if (session_.stages_to_load().size() == 4) toggle_bloom();
    session_.start_stages();
  }

  void run() {
    const std::uint64_t end = given_.number("--steps", session_.replaying() ? ~std::uint64_t{0} : 300);
    std::uint64_t next = session_.clock().index();
    start_threads();
    for (;; ++next) {
      if (links_.back().effect.knobs.bloom != (links_.size() == 4)) {
        stop();
        toggle_bloom();
        start_threads();
      } else if (next == given_.number("--reload")) {
        given_.has("--naive") ? reload_naively() : reload();
        start_threads();
      }
      while (session_.can_begin_step() && session_.clock().index() < end) {
        Knobs knobs = turn_knobs(session_.clock().index());
        session_.begin_step(knobs);
      }
      if (next == session_.clock().index()) break;
      // The last stage is on this thread, which shows the frames.
      if (depth_ != 0) queues_.back().pop(shown_);
      for (auto link = depth_ == 0 ? links_.begin() : std::prev(links_.end()); link != links_.end(); ++link)
        pass(*link, next, shown_);
    }
    stop();
  }

  void draw(steplog::Image& image) const { image.draw_image(0, 0, image.width(), image.height(), shown_); }

 private:
  struct Link {
    Link(steplog::Session& session, std::string_view name, const Effect& made, std::uint64_t seed)
        : effect(made), stage(session.add_stage(name, effect)), delays(seed) {}

    Effect effect;
    steplog::Stage stage;
    steplog::Random delays;
  };

  [[nodiscard]] Knobs turn_knobs(std::uint64_t step) const {
    return {static_cast<std::uint8_t>(4 + step / 50 % 8),
            step >= given_.number("--bloom") && step - given_.number("--bloom") < 60};
  }

  void add(std::list<Link>::iterator before, std::string_view name, const Effect& effect) {
    links_.emplace(before, session_, name, effect, given_.number("--jitter", 0) * 8 + links_.size());
  }

  void toggle_bloom() {
    if (links_.size() == 3) return add(std::prev(links_.end()), "bloom", {paint_bloom, {1, 45}});
    session_.remove_stage("bloom");
    links_.erase(std::prev(links_.end(), 2));
  }

  // All that a stage does for steplog is to take its step's input, and to say when it is done.
  bool pass(Link& link, std::uint64_t index, steplog::Image& frame) const {
    Knobs knobs;
    if (!link.stage.begin_step(index, knobs)) return false;
    if (given_.has("--jitter"))
      std::this_thread::sleep_for(std::chrono::microseconds(link.delays.below(400)));
    link.effect.apply(frame, knobs);
    link.stage.end_step(index);
    return true;
  }

  void start_threads() {
    for (auto link = links_.begin(); depth_ != 0 && std::next(link) != links_.end(); ++link) {
      Queue* from = queues_.empty() ? nullptr : &queues_.back();
      threads_.emplace_back(
          [this, link, from, &to = queues_.emplace_back(depth_), first = session_.clock().index()] {
            steplog::Image frame;
            for (std::uint64_t index = first;
                 (from == nullptr || from->pop(frame)) && pass(*link, index, frame) && to.push(frame);)
              ++index;
          });
    }
  }

  void join_threads() {
    for (Queue& queue : queues_) queue.close();
    for (std::thread& thread : threads_) thread.join();
    threads_.clear();
    queues_.clear();
  }

  void stop() {
    session_.stop_stages([this] { join_threads(); });
  }

  void reload() {
    const std::vector<std::uint8_t> file = session_.snapshot().to_bytes();
    stop();
    for (Link& link : links_) link.effect.lfo = {};
    session_.restore(steplog::Snapshot::from_bytes(file));
  }

  void reload_naively() {
    if (depth_ != 0) queues_.back().wait_until_full();
    std::vector<Effect> saved;
    session_.stop_stages([&] {
      join_threads();
      for (const Link& link : links_) saved.push_back(link.effect);
    });
    std::printf("saved at one instant, the stages are before steps");
    for (auto effect = saved.begin(); Link & link : links_) {
      link.effect = *effect++;
      std::printf(" %s", std::to_string(link.effect.lfo.index()).c_str());
    }
    std::printf("\n");
  }

  steplog::Session& session_;
  const examples::Arguments& given_;
  std::size_t depth_;
  std::list<Link> links_;
  std::list<Queue> queues_;
  std::vector<std::thread> threads_;
  steplog::Image shown_{frame_width, frame_height};
};

}  // namespace
}  // namespace video

int main(int argc, char** argv) try {
  const examples::Arguments given(argc, argv);
  steplog::Options options = steplog::Options::from_environment("pipeline", {30, 30});
  options.watch = {"source.lfo.phase", "warp.lfo.phase", "tint.lfo.phase"};
  options.keyframe_every = 100;
  steplog::Session session(options);
  video::Mixer mixer(session, given);
  session.on_draw([&mixer](steplog::Image& image, const steplog::View& /*view*/) { mixer.draw(image); });
  mixer.run();
  return session.finish().exit_code();
} catch (const std::exception& error) {
  std::fprintf(stderr, "pipeline: %s\n", error.what());
  return 2;
}
