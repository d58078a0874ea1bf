// Uses every public C++ name of release 1, with its released types. It is compiled and never run.

#include <steplog/sdl.hpp>
#include <steplog/steplog.hpp>
#include <steplog/terminal.hpp>

namespace released {

using namespace steplog;
using Strings = std::vector<std::string>;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

// Compiles only if the argument has exactly the type that is named.
template <class Type, std::same_as<Type> Actual>
void is(const Actual& /*value*/) {}

void time(Clock clock, Oscillator wave, Pacer pacer) {
  is<bool>(ClockConfig{.steps_per_second = 60, .source_frames_per_second = 20, .max_catch_up_steps = 4} ==
           Clock({60, 20, 4}, u64{7}).config());
  is<bool>(clock.next() ==
           Step{.index = 1, .source_frame = 0, .phase = 1, .dt_numerator = 1, .dt_denominator = 60});
  is<bool>(clock.offer_elapsed(pacer.wait()) == Plan{.steps = 1, .dropped_steps = 0});
  is<Step>(clock.command_step());
  is<u64>(clock.index());
  is<u32>(clock.planned_steps());
  is<double>(clock.blend());
  clock.set_index(3);
  Pacer(60).set_rate(30);
  wave.seek(wave.index());
  wave.advance();
  wave.advance(-2);
  wave.retune(1, 60);
  is<u64>(wave.phase_bits());
  is<double>(wave.phase() + wave.sine());
  is<bool>(Oscillator() == Oscillator(1, 60));
}

void chance(Random random, Strings items) {
  is<u64>(random.next() + random.below(6) + hash_state(random));
  is<int>(random.between(1, 6));
  is<float>(random.between(0.0F, 1.0F) + random.unit());
  is<double>(random.between(0.0, 1.0) + random.unit_double());
  is<bool>(random.chance(1, 3) && Random() == Random(7));
  random.shuffle(items);
}

void pictures(Image image) {
  const Color color{.r = 1, .g = 2, .b = 3, .a = 4};
  is<int>(image.width() + image.height() + Image::max_side + Image::letter_width + Image::letter_height);
  is<std::span<Color>>(image.pixels());
  is<bool>(image.at(0, 0) == color && Image() == Image(1, 1));
  image.set_pixels({}, PixelOrder::rgba, RowOrder::top_first);
  image.set_pixels({}, PixelOrder::bgra, RowOrder::bottom_first, 4);
  image.clear(color);
  image.fill_rect(0, 0, 1, 1, color);
  image.fill_circle(0, 0, 1, color);
  image.draw_image(0, 0, 1, 1, Image());
  image.draw_text(0, 0, View{.blend = 0, .viewpoint = "above"}.viewpoint, color, 2);
}

void devices(InputCollector collector, sdl::EventTranslator& translator, const SDL_Event& event,
             Random random) {
  collector.key(Key::keypad_period, true);
  collector.button(MouseButton::forward, true, 0, 0);
  collector.move_mouse(0, 0, 0, 0);
  collector.wheel(0, 0);
  collector.text("a");
  collector.drop_file("a", 0, 0);
  collector.gamepad(0, Gamepad());
  collector.resize(1, 1, 1);
  collector.focus(true);
  collector.minimize(true);
  collector.request_close();
  Input input = InputCollector(collector.peek()).take();
  input.randomize(random);
  translator.translate(event);
  is<Input>(sdl::EventTranslator(nullptr).take());
  is<InputCollector>(translator.collector());

  const auto& [keys, text, text_overflow, mouse, gamepads, events, events_overflow, window, files,
               files_overflow] = input;
  auto [own_keys, own_text, b2, b3, b4, b5, b6, b7, b8, b9] = Input();
  auto& [a0, same_text, a2, a3, a4, a5, a6, a7, a8, a9] = input;
  static_assert(std::is_same_v<decltype(own_text), std::string> &&
                std::is_same_v<decltype(text), const std::string>);
  same_text = own_text;
  is<bool>(keys.is_down(Key::a) && mouse.was_pressed(MouseButton::left) &&
           gamepads[3].was_released(PadButton::south));
  is<bool>(input.keys.down == input.keys.pressed && input.mouse.released.empty() && input.text == text);
  is<bool>(input.text_overflow && input.events_overflow && input.dropped_files_overflow && text_overflow &&
           events_overflow && files_overflow && input.events == events && input.dropped_files == files);
  is<float>(mouse.x + mouse.y + mouse.dx + mouse.dy + mouse.wheel_x + mouse.wheel_y);
  const Gamepad& pad = input.gamepads[0];
  is<float>(pad.connected ? pad.left_x + pad.left_y + pad.right_x + pad.right_y
                          : pad.left_trigger + pad.right_trigger);
  is<bool>(events[0] ==
           Event{.type = EventType::wheel, .key = {}, .button = {}, .x = 0, .y = 0, .code_point = 0});
  is<bool>(input.window == Window{.width = 1,
                                  .height = 1,
                                  .scale = window.scale,
                                  .focused = true,
                                  .minimized = false,
                                  .close_requested = false});
  is<bool>(files[0] == DroppedFile{.path = "a", .x = 0, .y = 0});
  is<std::size_t>(Input::max_text + Input::max_events + Input::max_dropped_files);
  is<bool>(to_string(Key::a) == to_string(MouseButton::left) &&
           to_string(PadButton::up) == to_string(EventType::text));
}

struct Game {
  static constexpr std::string_view name = "game";
  static constexpr std::string_view version = "1";
  static constexpr ClockConfig clock{60, 20};
  using Input = int;

  explicit Game(u64 seed) : random(seed) {}
  static int read_input(const steplog::Input& /*input*/) { return 0; }
  void update(const Step& /*step*/, const Input& /*input*/, Context& context) {
    camera = context.capture("camera", [] { return 1; });
    context.mark("seen");
  }
  void draw(Image& /*image*/, const View& /*view*/) const {}
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), unhashed(CEREAL_NVP(camera)));
  }

  static void configure(Options& options) {
    options = {.game = "game",
               .clock = clock,
               .game_version = "1",
               .seed = 1,
               .first_index = 0,
               .record = "a",
               .replay = "b",
               .overwrite = true,
               .use_environment = true,
               .detail = Detail::full,
               .hash_every = 1,
               .keyframe_every = 1,
               .keep_last_seconds = 1,
               .max_field_paths = 1,
               .max_snapshot_bytes = 1,
               .sync_every = 1,
               .watch = {"a"},
               .max_lead = 1,
               .stall_ms = 1,
               .tags = {},
               .content = {}};
  }
  void configure_host(HostOptions& options) const {
    options = {.title = "game",
               .width = camera,
               .height = 1,
               .pacing = Pacing::vsync,
               .frame_cap = 1,
               .cursor = Cursor::locked,
               .exit_key = std::nullopt,
               .handles_close = true,
               .quit = true};
  }

  Random random;
  int camera = 0;
};

int hosts(int argc, char** argv) {
  return run<Game>(argc, argv) + terminal::run<Game>(argc, argv) + sdl::run<Game>(argc, argv);
}

void sessions(Game game, int input) {
  Session session = Session(Options::from_environment("game", Game::clock));
  session.start(game);
  session.start(game, WithLoading(with_loading));
  is<u64>(session.seed());
  is<bool>(session.running() && session.replaying() && session.recording() && session.can_begin_step());
  is<Plan>(session.offer_elapsed(1));
  game.update(session.begin_step(input), input, session);
  session.end_step(u64{7});
  session.seek(1, game, [] {});
  session.rewind(1, game);
  session.on_draw([](Image& /*image*/, const View& /*view*/) {});
  is<Clock>(session.clock());
  is<std::optional<Error>>(session.save_log("a"));
  is<Errc>(session.error().value_or(Error(Errc::stalled, "a")).code());
  const Result result = session.divergence().value_or(Result{.verdict = Verdict::incomplete,
                                                             .steps_checked = 0,
                                                             .hashes_checked = 0,
                                                             .step = 0,
                                                             .fields = {},
                                                             .message = ""});
  is<int>(session.finish().exit_code() + exit_code(result.verdict));
  is<std::string_view>(to_string(result.verdict));

  Stage stage = session.add_stage("a", game);
  is<std::optional<Step>>(stage.begin_step(0, input));
  stage.end_step(0);
  session.remove_stage("a");
  is<Strings>(session.stages_to_load());
  session.start_stages();
  session.wait_for_stages();
  session.wait_for_stages(session.snapshot().index());
  session.stop_stages([] {});
  is<Strings>(session.snapshot().stages());
  session.restore(Snapshot::from_bytes(session.snapshot().to_bytes()));
}

template <class OneJob>
void shared_calls(OneJob& session, Game& game) {
  session.start(game);
  session.mark("a");
  session.end_step(session.capture("a", [] { return 1; }));
  is<Result>(session.divergence().value_or(session.finish()));
}

void sessions_for_one_job(Game game, int input) {
  Recorder recorder("a", Options());
  shared_calls(recorder, game);
  recorder.begin_step(Step(), std::as_const(input));
  recorder.rewind(0, game);
  is<bool>(recorder.recording() && recorder.error() && recorder.save_log("b"));
  Replayer replayer("a", Options());
  shared_calls(replayer, game);
  is<Step>(replayer.begin_step(input));
  replayer.seek(replayer.seed(), game, [&] { is<bool>(replayer.running()); });
}

static_assert(static_cast<int>(Errc::invalid_rate) == 1 && static_cast<int>(Errc::stalled) == 15);
constexpr std::array errors{Errc::non_integral_cadence,
                            Errc::misuse,
                            Errc::invalid_argument,
                            Errc::io,
                            Errc::exists,
                            Errc::busy,
                            Errc::damaged,
                            Errc::incomplete,
                            Errc::unsupported_format,
                            Errc::wrong_game,
                            Errc::layout_changed,
                            Errc::not_loadable,
                            Errc::limit};
static_assert(std::is_sorted(errors.begin(), errors.end()));
static_assert(Pacing::capped != Pacing::uncapped && Cursor::visible != Cursor::hidden);

}  // namespace released
