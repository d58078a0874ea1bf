#include "host/viewer.hpp"

#include <cmath>

#include "host/differences.hpp"
#include "os/system.hpp"
#include "run/describe_input.hpp"
#include "session/input/log_input.hpp"
#include "steplog/pacer.hpp"

namespace steplog::detail {

Viewer::Viewer(Runner& runner, BackgroundVerifier& verifier, Host& host, HostOptions options, Path takeover,
               Overlay& overlay)
    : runner_(runner),
      verifier_(verifier),
      host_(host),
      options_(std::move(options)),
      takeover_(std::move(takeover)),
      overlay_(overlay),
      timeline_(
          Timeline::read(runner.session().options().replay, runner.session().options().max_snapshot_bytes)),
      rate_(runner.session().clock().config().steps_per_second) {
  options_.cursor = Cursor::visible;
  note_state();
}

bool Viewer::run() {
  Pacer pacer(0);
  while (!taken_over_) {
    pacer.set_rate(host_.apply(options_));
    const std::uint64_t elapsed_ns = pacer.wait();
    host_.poll();
    const Input input = host_.input().take();
    if (host_.interrupted() || input.window.close_requested || input.keys.was_pressed(Key::escape))
      return false;
    if (!paused_) advance(elapsed_ns);
    obey(input);
    if (!taken_over_) show();
  }
  return true;
}

void Viewer::obey(const Input& input) {
  for (const Event& event : input.events) {
    if (event.type == EventType::key_press && !taken_over_) obey(event.key);
  }
  const bool dragging = input.mouse.was_pressed(MouseButton::left) ||
                        (input.mouse.is_down(MouseButton::left) && input.mouse.dx != 0);
  if (dragging && !taken_over_ && input.mouse.y > 0.75F * static_cast<float>(input.window.height)) {
    go_to(timeline_.position_at(static_cast<double>(input.mouse.x) / std::max(input.window.width - 1, 1)));
  }
}

void Viewer::obey(Key key) {
  const std::uint64_t at = runner_.index();
  const std::uint64_t leap = std::uint64_t{10} * rate_;
  if (key == Key::left || key == Key::right || key == Key::d) paused_ = true;
  switch (key) {
    case Key::space: paused_ = !paused_; break;
    case Key::left: go_to(at - std::min<std::uint64_t>(at, 1)); break;
    case Key::right: go_to(at + 1); break;
    case Key::page_up: go_to(at - std::min(at, leap)); break;
    case Key::page_down: go_to(at + leap); break;
    case Key::home: go_to(0); break;
    case Key::end: go_to(timeline_.end); break;
    case Key::up: speed_doublings_ = std::min(speed_doublings_ + 1, 6); break;
    case Key::down: speed_doublings_ = std::max(speed_doublings_ - 1, -4); break;
    case Key::m:
      go_to(timeline_.marker_from(at) != nullptr ? timeline_.marker_from(at)->step + 1 : at);
      break;
    case Key::d: go_to(divergence() ? *divergence() + 1 : at); break;
    case Key::t: take_over(); break;
    default: break;
  }
}

void Viewer::take_over() {
  Path log = takeover_;
  std::error_code ignored;
  for (int n = 1; takeover_.empty() && (log.empty() || std::filesystem::exists(log, ignored)); ++n) {
    log = with_infix(runner_.session().options().replay, n == 1 ? "takeover" : cat("takeover", n));
  }
  try {
    if (std::filesystem::equivalent(log, runner_.session().options().replay, ignored)) {
      throw Error(Errc::exists, "cannot record over the log that is being replayed");
    }
    runner_.take_over(log);
    taken_over_ = true;
  } catch (const Error& error) {
    notice_ = printable(error.what());
  }
}

// Running the step that the background verifier died in would take the viewer down as well.
std::uint64_t Viewer::last_position() {
  const std::optional<BackgroundVerifier::Report> report = verifier_.report();
  return report && report->verdict == Verdict::crashed && report->has_step
             ? std::min(report->step, timeline_.end)
             : timeline_.end;
}

void Viewer::go_to(std::uint64_t position) {
  position = std::clamp(position, timeline_.first, last_position());
  const std::uint64_t at = runner_.index();
  if (position == at) return;
  // The last step is always run, so that its input can be shown, and so are those that a scope shows.
  const std::uint64_t steps_run = std::max<std::uint64_t>(overlay_.states_needed(), 1);
  if (position < at || position - at > std::max<std::uint64_t>(rate_, steps_run)) {
    runner_.seek(position - std::min(steps_run, position - timeline_.first));
    note_state();
  }
  while (runner_.session().running() && runner_.index() < position) {
    runner_.step();
    note_state();
  }
  try {
    const Value& input = runner_.session().core().log()->current().input;
    input_text_ = position == timeline_.first ? "" : describe_input(Tree(input).root());
  } catch (const Error& error) {
    input_text_ = printable(error.what());
  }
}

// This comes before any drawing, which may change the state.
void Viewer::note_state() {
  const std::uint64_t at = runner_.index();
  runner_.show_state(overlay_, at == timeline_.first);
  const Finding& seen = runner_.session().core().verifier()->finding();
  if (!differences_ && is_state_mismatch(seen) && at == (seen.step ? *seen.step + 1 : timeline_.first))
    differences_ = describe_differences(seen, runner_.game().state(), runner_.session().options());
}

void Viewer::advance(std::uint64_t elapsed_ns) {
  const double seconds = std::min(static_cast<double>(elapsed_ns) * 1e-9, 0.1);
  owed_steps_ += std::ldexp(seconds * rate_, speed_doublings_);
  const double whole = std::floor(owed_steps_);
  owed_steps_ -= whole;
  // One by one, since a jump would restore keyframes and so hide a divergence.
  for (auto left = static_cast<std::uint64_t>(whole); left > 0; --left) go_to(runner_.index() + 1);
  if (runner_.index() >= last_position()) paused_ = true;
}

std::optional<std::uint64_t> Viewer::divergence() {
  const std::optional<BackgroundVerifier::Report> report = verifier_.report();
  if (report && report->has_step) return report->step;
  return runner_.session().core().verifier()->finding().step;
}

std::string Viewer::check_line() {
  const std::optional<BackgroundVerifier::Report> report = verifier_.report();
  const Finding& seen = runner_.session().core().verifier()->finding();
  const bool verifier_knows_best =
      report && (report->verdict != Verdict::match || seen.verdict == Verdict::match);
  if (!verifier_knows_best && seen.verdict == Verdict::match) return "not all checked yet";
  std::string line(to_string(verifier_knows_best ? report->verdict : seen.verdict));
  if (divergence()) line += cat(" at step ", *divergence());
  if (!seen.fields.empty() && seen.step == divergence())
    line += cat(": ", printable(seen.fields[0].path.shown()));
  return line;
}

void Viewer::show() {
  const std::uint64_t at = runner_.index();
  const std::string speed =
      speed_doublings_ < 0 ? cat("1/", 1 << -speed_doublings_) : cat(1 << speed_doublings_);
  const Timeline::Marker* marker = timeline_.marker_before(at);
  std::vector<std::string> lines{
      cat(paused_ ? "paused" : "playing", "  ", at == timeline_.first ? "start" : cat("step ", at - 1),
          " of ", std::max<std::uint64_t>(timeline_.end, 1) - 1, "  x", speed, "  ",
          marker != nullptr ? cat('[', marker->name, "]  ") : "", check_line()),
      notice_.empty() ? cat("input ", input_text_) : notice_,
      "space pause  left/right step  up/down speed  m marker  d divergence  t take over"};
  if (differences_ && runner_.session().core().verifier()->finding().step == divergence())
    lines.insert(lines.begin() + 1, differences_->begin(), differences_->end());
  Image& image = host_.begin_frame(lines.size());
  Image picture(image.width(), image.height() - Timeline::height_in(image));
  runner_.game().draw(picture, {paused_ ? 0 : owed_steps_, ""});
  overlay_.draw(picture);
  std::copy_n(picture.pixels().begin(), std::min(picture.pixels().size(), image.pixels().size()),
              image.pixels().begin());
  timeline_.draw(image, at, divergence());
  host_.present(lines);
}

int Viewer::report() {
  print_message(check_line());
  const std::optional<BackgroundVerifier::Report> report = verifier_.report();
  const Verdict seen = runner_.session().core().verifier()->finding().verdict;
  return exit_code(worse(seen, report ? report->verdict : Verdict::incomplete));
}

}  // namespace steplog::detail
