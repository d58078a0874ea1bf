#pragma once

#include <memory>

#include "steplog/image.hpp"
#include "steplog/session.hpp"

// Hides the type of a game that hands over its loop, so that the loop is compiled once, in the library.
namespace steplog::detail {

/// One instance of a game that hands over its loop, and the input that it is about to get.
class AnyGame {
 public:
  AnyGame() = default;
  AnyGame(const AnyGame&) = delete;
  AnyGame& operator=(const AnyGame&) = delete;
  virtual ~AnyGame() = default;

  virtual StateRef state() = 0;
  virtual InputRef input() = 0;
  virtual void update(const Step& step, Context& context) = 0;
  virtual void draw(Image& image, const View& view) = 0;
};

/// What the library needs to know about the game's class.
struct GameType {
  /// Calls the game's `configure`, which may throw.
  Options (*options)();
  InspectBuild inspect;
  bool can_draw;
  std::unique_ptr<AnyGame> (*create)(std::uint64_t seed, const Tags& tags);
};

template <class Game>
concept DrawsWithView = requires(Game& game, Image& image, const View& view) {
  game.draw(image, view);
};
template <class Game>
concept Draws = DrawsWithView<Game> || requires(Game& game, Image& image) {
  game.draw(image);
};

struct NotTags {};

/// A constructor that takes anything after the seed has not asked for the tags.
template <class Game>
concept ReadsTags = std::is_constructible_v<Game, std::uint64_t, const Tags&> &&
    !std::is_constructible_v<Game, std::uint64_t, const NotTags&>;

template <class Game>
class GameInstance final : public AnyGame {
 public:
  GameInstance(std::uint64_t seed, const Tags& tags) requires ReadsTags<Game> : game_(seed, tags) {}
  GameInstance(std::uint64_t seed, const Tags& /*tags*/) : game_(seed) {}

  StateRef state() override { return StateRef::loadable(game_); }
  InputRef input() override { return InputRef::to(input_); }

  void update(const Step& step, Context& context) override {
    if constexpr (requires { game_.update(step, input_, context); }) {
      game_.update(step, input_, context);
    } else {
      game_.update(step, input_);
    }
  }

  void draw([[maybe_unused]] Image& image, [[maybe_unused]] const View& view) override {
    if constexpr (DrawsWithView<Game>) {
      game_.draw(image, view);
    } else if constexpr (Draws<Game>) {
      game_.draw(image);
    }
  }

 private:
  Game game_;
  typename Game::Input input_{};
};

template <class Game>
GameType game_type(InspectBuild inspect) {
  const auto options = [] {
    Options made = Options::from_environment(Game::name, Game::clock);
    if constexpr (requires { Game::version; }) made.game_version = Game::version;
    if constexpr (requires { Game::configure(made); }) Game::configure(made);
    return made;
  };
  const auto create = [](std::uint64_t seed, const Tags& tags) -> std::unique_ptr<AnyGame> {
    return std::make_unique<GameInstance<Game>>(seed, tags);
  };
  return {options, inspect, Draws<Game>, create};
}

int run_headless(const GameType& game, int argc, char** argv);

}  // namespace steplog::detail
