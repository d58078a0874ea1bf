local session = require("session")

function love.conf(settings)
  settings.window.title, settings.window.width, settings.window.height = "gems", 320, 240
  settings.modules.audio, settings.modules.joystick = false, false
  -- A replay needs no screen. With no timer, LOVE does not pause between frames either.
  for _, module in ipairs({ "window", "graphics", "keyboard", "mouse", "touch", "timer" }) do
    settings.modules[module] = not session:replaying()
  end
end
