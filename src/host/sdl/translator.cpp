#include "steplog/sdl.hpp"

#include <SDL.h>

namespace steplog::sdl {
namespace {

// Both follow the USB keyboard's numbering, in two runs.
Key key_of(SDL_Scancode code) {
  const auto in_run = [code](Key first, SDL_Scancode first_code) {
    return static_cast<Key>(static_cast<int>(first) + code - first_code);
  };
  static_assert(static_cast<int>(Key::menu) - static_cast<int>(Key::a) ==
                SDL_SCANCODE_APPLICATION - SDL_SCANCODE_A);
  if (code >= SDL_SCANCODE_A && code <= SDL_SCANCODE_APPLICATION) return in_run(Key::a, SDL_SCANCODE_A);
  if (code >= SDL_SCANCODE_LCTRL && code <= SDL_SCANCODE_RGUI)
    return in_run(Key::left_control, SDL_SCANCODE_LCTRL);
  return Key::unknown;
}

Uint32 window_of(const SDL_Event& event) {
  switch (event.type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP: return event.key.windowID;
    case SDL_TEXTINPUT: return event.text.windowID;
    case SDL_MOUSEMOTION: return event.motion.windowID;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP: return event.button.windowID;
    case SDL_MOUSEWHEEL: return event.wheel.windowID;
    case SDL_DROPFILE: return event.drop.windowID;
    case SDL_WINDOWEVENT: return event.window.windowID;
    default: return 0;
  }
}

float to_float(Sint32 number) { return static_cast<float>(number); }
float axis_value(Sint16 value) { return std::max(to_float(value) / SDL_JOYSTICK_AXIS_MAX, -1.0F); }

void set_axis(Gamepad& pad, int axis, Sint16 value) {
  const std::array axes{&pad.left_x,  &pad.left_y,       &pad.right_x,
                        &pad.right_y, &pad.left_trigger, &pad.right_trigger};
  if (axis < static_cast<int>(axes.size())) *axes[static_cast<std::size_t>(axis)] = axis_value(value);
}

void set_button(Gamepad& pad, int button, bool down) {
  static_assert(static_cast<int>(PadButton::right) == SDL_CONTROLLER_BUTTON_DPAD_RIGHT);
  if (button > SDL_CONTROLLER_BUTTON_DPAD_RIGHT) return;
  std::erase(pad.down, static_cast<PadButton>(button));
  if (down) pad.down.push_back(static_cast<PadButton>(button));
}

}  // namespace

EventTranslator::EventTranslator(SDL_Window* window) : window_(window) {
  measure_window();
  open_pads();
}

void EventTranslator::open_pads() {
  for (int device = 0; SDL_WasInit(SDL_INIT_GAMECONTROLLER) != 0 && device < SDL_NumJoysticks(); ++device)
    open_pad(device);
}

EventTranslator::~EventTranslator() {
  for (SDL_GameController* pad : pads_) {
    if (pad != nullptr && SDL_WasInit(SDL_INIT_GAMECONTROLLER) != 0) SDL_GameControllerClose(pad);
  }
}

void EventTranslator::translate(const SDL_Event& event) {
  // An event with no window, such as one that the game has pushed itself, is for every window.
  if (const Uint32 id = window_of(event); window_ != nullptr && id != 0 && id != SDL_GetWindowID(window_))
    return;
  switch (event.type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP:
      if (event.key.repeat == 0) collector_.key(key_of(event.key.keysym.scancode), event.type == SDL_KEYDOWN);
      break;
    case SDL_TEXTINPUT: collector_.text(event.text.text); break;
    case SDL_MOUSEMOTION:
      collector_.move_mouse(to_float(event.motion.x), to_float(event.motion.y), to_float(event.motion.xrel),
                            to_float(event.motion.yrel));
      break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
      if (event.button.button < SDL_BUTTON_LEFT || event.button.button > SDL_BUTTON_X2) break;
      collector_.button(static_cast<MouseButton>(event.button.button - SDL_BUTTON_LEFT),
                        event.type == SDL_MOUSEBUTTONDOWN, to_float(event.button.x),
                        to_float(event.button.y));
      break;
    case SDL_MOUSEWHEEL: {
      const SDL_MouseWheelEvent& wheel = event.wheel;
      const bool precise = wheel.preciseX != 0 || wheel.preciseY != 0;
      collector_.wheel(precise ? wheel.preciseX : to_float(wheel.x),
                       precise ? wheel.preciseY : to_float(wheel.y));
      break;
    }
    case SDL_DROPFILE: drop_file(event.drop.file); break;
    case SDL_QUIT: collector_.request_close(); break;
    case SDL_WINDOWEVENT: window_event(event); break;
    case SDL_DISPLAYEVENT: measure_window(); break;
    case SDL_CONTROLLERDEVICEADDED: open_pad(event.cdevice.which); break;
    case SDL_CONTROLLERDEVICEREMOVED:
      pad_event(event);
      open_pads();  // One that found no free slot before may have this one.
      break;
    case SDL_CONTROLLERAXISMOTION:
    case SDL_CONTROLLERBUTTONDOWN:
    case SDL_CONTROLLERBUTTONUP: pad_event(event); break;
    default: break;
  }
}

void EventTranslator::window_event(const SDL_Event& event) {
  switch (event.window.event) {
    case SDL_WINDOWEVENT_FOCUS_GAINED: collector_.focus(true); break;
    case SDL_WINDOWEVENT_FOCUS_LOST: collector_.focus(false); break;
    case SDL_WINDOWEVENT_MINIMIZED: collector_.minimize(true); break;
    case SDL_WINDOWEVENT_MAXIMIZED:
    case SDL_WINDOWEVENT_RESTORED: collector_.minimize(false); break;
    case SDL_WINDOWEVENT_CLOSE: collector_.request_close(); break;
    default: measure_window();
  }
}

void EventTranslator::measure_window() {
  if (window_ == nullptr) return;
  int width = 0;
  int height = 0;
  SDL_GetWindowSize(window_, &width, &height);
  int pixels_wide = width;
#if SDL_VERSION_ATLEAST(2, 26, 0)
  int pixels_high = 0;
  SDL_GetWindowSizeInPixels(window_, &pixels_wide, &pixels_high);
#endif
  collector_.resize(width, height, width > 0 ? to_float(pixels_wide) / to_float(width) : 1);
  if (reports_desktop_) measure_desktop();
}

void EventTranslator::report_desktop() {
  if (!std::exchange(reports_desktop_, true)) measure_window();
}

void EventTranslator::measure_desktop() {
  Desktop desktop;
  desktop.monitor = std::max(SDL_GetWindowDisplayIndex(window_), 0);
  SDL_GetWindowPosition(window_, &desktop.window_x, &desktop.window_y);
  for (int index = 0; index < SDL_GetNumVideoDisplays(); ++index) {
    SDL_Rect bounds{};
    SDL_DisplayMode mode{};
    SDL_GetDisplayBounds(index, &bounds);
    SDL_GetDesktopDisplayMode(index, &mode);
    const char* name = SDL_GetDisplayName(index);
    desktop.monitors.push_back(
        {name != nullptr ? name : "", bounds.x, bounds.y, bounds.w, bounds.h, mode.refresh_rate});
    if (index != desktop.monitor) continue;
    desktop.window_x -= bounds.x;
    desktop.window_y -= bounds.y;
  }
  collector_.desktop(std::move(desktop));
}

// The window gets no mouse events during a drag, so the cursor is asked for on the desktop.
void EventTranslator::drop_file(const char* path) {
  SDL_Point cursor{};
  SDL_Point corner{};
  SDL_GetGlobalMouseState(&cursor.x, &cursor.y);
  if (window_ != nullptr) SDL_GetWindowPosition(window_, &corner.x, &corner.y);
  if (path != nullptr)
    collector_.drop_file(path, to_float(cursor.x - corner.x), to_float(cursor.y - corner.y));
}

void EventTranslator::open_pad(int device) {
  const auto slot =
      std::find(pads_.begin(), pads_.end(), nullptr);  // NOLINT(*-qualified-auto): it need not be a pointer
  SDL_GameController* opened = slot == pads_.end() ? nullptr : SDL_GameControllerOpen(device);
  if (opened == nullptr) return;
  if (std::find(pads_.begin(), pads_.end(), opened) != pads_.end()) return SDL_GameControllerClose(opened);
  *slot = opened;
  Gamepad pad;
  pad.connected = true;
  collector_.gamepad(static_cast<std::size_t>(slot - pads_.begin()), pad);
}

// Each event makes a new sample, so that a tap between two steps is seen.
void EventTranslator::pad_event(const SDL_Event& event) {
  for (std::size_t slot = 0; slot < pads_.size(); ++slot) {
    // The device's number is at one place in all these events.
    if (pads_[slot] == nullptr ||
        SDL_JoystickInstanceID(SDL_GameControllerGetJoystick(pads_[slot])) != event.cdevice.which)
      continue;
    Gamepad pad = collector_.peek().gamepads[slot];
    if (event.type == SDL_CONTROLLERDEVICEREMOVED) {
      SDL_GameControllerClose(std::exchange(pads_[slot], nullptr));
      pad.connected = false;
    } else if (event.type == SDL_CONTROLLERAXISMOTION) {
      set_axis(pad, event.caxis.axis, event.caxis.value);
    } else {
      set_button(pad, event.cbutton.button, event.type == SDL_CONTROLLERBUTTONDOWN);
    }
    collector_.gamepad(slot, pad);
  }
}

}  // namespace steplog::sdl
