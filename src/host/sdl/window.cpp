#include "host/host.hpp"

#include <SDL.h>

#include "base/text.hpp"
#include "os/system.hpp"
#include "steplog/sdl.hpp"

namespace steplog::detail {
namespace {

[[noreturn]] void no_window(std::string_view cause) {
  throw Error(Errc::io, cat("cannot open a window: ", cause,
                            ". Add --terminal to use the terminal, or --headless to only check a replay"));
}

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <class T>
Owned<T> own(T* made, void (*destroy)(T*)) {
  if (made == nullptr) no_window(SDL_GetError());
  return {made, destroy};
}

class Library {
 public:
  Library() {
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    if (SDL_InitSubSystem(SDL_INIT_VIDEO) != 0) no_window(SDL_GetError());
    // With no display SDL carries on unseen, and a player would be left staring at nothing.
    const std::string_view driver = SDL_GetCurrentVideoDriver();
    if ((driver == "offscreen" || driver == "dummy") && !get_environment("SDL_VIDEODRIVER")) {
      SDL_QuitSubSystem(SDL_INIT_VIDEO);
      no_window("there is no display");
    }
    has_pads_ = SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER) == 0;
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { SDL_QuitSubSystem(SDL_INIT_VIDEO | (has_pads_ ? SDL_INIT_GAMECONTROLLER : 0)); }

 private:
  bool has_pads_ = false;
};

class WindowHost final : public Host {
 public:
  explicit WindowHost(const HostOptions& options)
      : window_(own(
            SDL_CreateWindow(options.title.c_str(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                             options.width, options.height, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI),
            SDL_DestroyWindow)),
        renderer_(own(SDL_CreateRenderer(window_.get(), -1, 0), SDL_DestroyRenderer)),
        translator_(window_.get()) {
    applied_.title = options.title;
  }

  void poll() override {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
      translator_.translate(event);
      if (event.type == SDL_DROPFILE || event.type == SDL_DROPTEXT) SDL_free(event.drop.file);
    }
  }

  InputCollector& input() override { return translator_.collector(); }

  std::uint32_t apply(const HostOptions& options) override {
    if (options.title != applied_.title) SDL_SetWindowTitle(window_.get(), options.title.c_str());
    if (options.cursor != applied_.cursor) {
      SDL_SetRelativeMouseMode(options.cursor == Cursor::locked ? SDL_TRUE : SDL_FALSE);
      SDL_ShowCursor(options.cursor == Cursor::visible ? SDL_ENABLE : SDL_DISABLE);
    }
    if (options.cursor_shape != applied_.cursor_shape) set_cursor_shape(options.cursor_shape);
    obey_requests(options);
    const bool has_vsync = options.pacing == Pacing::vsync || options.pacing == Pacing::vsync_and_capped;
    if (options.pacing != applied_.pacing) SDL_RenderSetVSync(renderer_.get(), has_vsync ? 1 : 0);
    applied_ = options;
    if (!has_vsync) return options.pacing == Pacing::capped ? options.frame_cap : 0;
    // A driver may ignore vsync, or not wait for a hidden window. A cap just above the display's rate
    // never gets in its way, and keeps the loop from spinning.
    SDL_DisplayMode mode{};
    SDL_GetWindowDisplayMode(window_.get(), &mode);
    const std::uint32_t above_display =
        static_cast<std::uint32_t>(mode.refresh_rate > 0 ? mode.refresh_rate : 60) + 2;
    const bool has_lower_cap = options.pacing == Pacing::vsync_and_capped && options.frame_cap != 0 &&
                               options.frame_cap + 2 < above_display;
    return has_lower_cap ? options.frame_cap : above_display;
  }

  Image& begin_frame(std::size_t lines) override {
    // By default the image has the units of the mouse, and is stretched on a screen that has more pixels.
    applied_.high_dpi ? void(SDL_GetRendererOutputSize(renderer_.get(), &size_.x, &size_.y))
                      : SDL_GetWindowSize(window_.get(), &size_.x, &size_.y);
    size_ = {std::clamp(size_.x, 1, Image::max_side), std::clamp(size_.y, 1, Image::max_side)};
    const int height = std::max(size_.y - text_height(lines), 1);
    if (image_.width() != size_.x || image_.height() != height) image_ = Image(size_.x, height);
    image_.clear({});
    return image_;
  }

  void present(const std::vector<std::string>& lines) override {
    SDL_RenderClear(renderer_.get());
    show(image_, picture_, 0);
    if (!lines.empty()) {
      Image text(size_.x, text_height(lines.size()));
      for (std::size_t i = 0; i < lines.size(); ++i) {
        const Color color = i == 0 ? Color{255, 255, 255} : Color{160, 168, 190};
        text.draw_text(4 * text_scale(), text_height(i) + 3 * text_scale(), lines[i], color, text_scale());
      }
      show(text, caption_, size_.y - text.height());
    }
    SDL_RenderPresent(renderer_.get());
  }

 private:
  void set_cursor_shape(CursorShape shape) {
    constexpr std::array shapes{
        SDL_SYSTEM_CURSOR_ARROW,    SDL_SYSTEM_CURSOR_IBEAM,  SDL_SYSTEM_CURSOR_CROSSHAIR,
        SDL_SYSTEM_CURSOR_HAND,     SDL_SYSTEM_CURSOR_WAIT,   SDL_SYSTEM_CURSOR_SIZEALL,
        SDL_SYSTEM_CURSOR_SIZEWE,   SDL_SYSTEM_CURSOR_SIZENS, SDL_SYSTEM_CURSOR_SIZENESW,
        SDL_SYSTEM_CURSOR_SIZENWSE, SDL_SYSTEM_CURSOR_NO};
    static_assert(shapes.size() == static_cast<std::size_t>(CursorShape::not_allowed) + 1);
    SDL_Cursor* cursor = SDL_CreateSystemCursor(shapes.at(static_cast<std::size_t>(shape)));
    if (cursor == nullptr) return;
    SDL_SetCursor(cursor);
    cursor_.reset(cursor);
  }

  void obey_requests(const HostOptions& options) {
    const auto side = [](int pixels) { return std::clamp(pixels, 1, Image::max_side); };
    const bool has_other_limit = options.least_size != applied_.least_size;
    const bool resizes = options.size && options.size != applied_.size;
    const bool has_monitor =
        options.monitor && *options.monitor >= 0 && *options.monitor < SDL_GetNumVideoDisplays();
    const bool changes_monitor = has_monitor && options.monitor != applied_.monitor;
    const bool moves = changes_monitor || (options.position && options.position != applied_.position);
    if (has_other_limit)
      SDL_SetWindowMinimumSize(window_.get(), side(options.least_size.width),
                               side(options.least_size.height));
    if (resizes) SDL_SetWindowSize(window_.get(), side(options.size->width), side(options.size->height));
    if (moves)
      move_window(has_monitor ? *options.monitor : SDL_GetWindowDisplayIndex(window_.get()),
                  options.position);
    if (options.reports_desktop || options.monitor || moves) translator_.report_desktop();
    if (has_other_limit || resizes || moves) translator_.measure_window();
  }

  void move_window(int monitor, const std::optional<HostOptions::Position>& position) {
    SDL_Rect bounds{};
    if (SDL_GetDisplayBounds(monitor, &bounds) != 0) return;
    SDL_Point size{};
    SDL_GetWindowSize(window_.get(), &size.x, &size.y);
    const auto [x, y] =
        position.value_or(HostOptions::Position{(bounds.w - size.x) / 2, (bounds.h - size.y) / 2});
    // To SDL, some huge numbers mean "centered".
    const auto offset = [](int pixels) { return std::clamp(pixels, -Image::max_side, Image::max_side); };
    SDL_SetWindowPosition(window_.get(), bounds.x + offset(x), bounds.y + offset(y));
  }

  [[nodiscard]] int text_scale() const { return std::max(size_.x / 640, 1); }
  [[nodiscard]] int text_height(std::size_t lines) const {
    return static_cast<int>(lines) * (Image::letter_height + 5) * text_scale();
  }

  void show(const Image& image, Owned<SDL_Texture>& texture, int top) {
    SDL_Rect place{0, top, 0, 0};
    if (texture) SDL_QueryTexture(texture.get(), nullptr, nullptr, &place.w, &place.h);
    if (place.w != image.width() || place.h != image.height()) {
      place = {0, top, image.width(), image.height()};
      texture.reset(SDL_CreateTexture(renderer_.get(), SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STREAMING,
                                      place.w, place.h));
    }
    if (!texture) return;
    SDL_UpdateTexture(texture.get(), nullptr, image.pixels().data(), 4 * image.width());
    SDL_Point pixels{};
    SDL_GetRendererOutputSize(renderer_.get(), &pixels.x, &pixels.y);
    const SDL_Rect stretched{0, top * pixels.y / size_.y, pixels.x, place.h * pixels.y / size_.y};
    SDL_RenderCopy(renderer_.get(), texture.get(), nullptr, &stretched);
  }

  Library library_;
  Owned<SDL_Window> window_;
  Owned<SDL_Renderer> renderer_;
  Owned<SDL_Texture> picture_{nullptr, SDL_DestroyTexture};
  Owned<SDL_Texture> caption_{nullptr, SDL_DestroyTexture};
  Owned<SDL_Cursor> cursor_{nullptr, SDL_FreeCursor};
  sdl::EventTranslator translator_;
  HostOptions applied_;
  SDL_Point size_{};
  Image image_;
};

}  // namespace

std::unique_ptr<Host> open_window(const HostOptions& options) {
  return std::make_unique<WindowHost>(options);
}

}  // namespace steplog::detail
