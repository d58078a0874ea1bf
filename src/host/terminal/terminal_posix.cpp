#include "host/host.hpp"

#include "host/terminal/keyboard.hpp"
#include "host/terminal/screen.hpp"
#include "host/terminal/tty.hpp"
#include "os/system.hpp"
#include "steplog/pacer.hpp"

namespace steplog::detail {
namespace {

bool has_true_color() {
  const std::optional<std::string> claimed = get_environment("COLORTERM");
  return claimed == "truecolor" || claimed == "24bit";
}

class TerminalHost final : public Host {
 public:
  void poll() override {
    keyboard_.take(Tty::read(), TimeSource::real().now_ns(), input_);
    const Tty::Size size = Tty::size();
    input_.resize(size.columns, 2 * size.rows, 1);
  }

  InputCollector& input() override { return input_; }
  [[nodiscard]] bool interrupted() const override { return Tty::interrupted(); }

  std::uint32_t apply(const HostOptions& options) override {
    constexpr std::uint32_t fastest = 60;
    return options.pacing == Pacing::capped && options.frame_cap != 0 ? options.frame_cap : fastest;
  }

  Image& begin_frame(std::size_t lines) override {
    const Tty::Size size = Tty::size();
    rows_ = size.rows;
    const int height = 2 * std::max(size.rows - static_cast<int>(lines), 0);
    image_ = Image(size.columns, height);
    return image_;
  }

  void present(const std::vector<std::string>& lines) override {
    if (Tty::take_resumed()) screen_.forget();
    Tty::write(screen_.update(
        image_, std::span(lines).first(std::min(lines.size(), static_cast<std::size_t>(rows_)))));
  }

 private:
  Tty tty_;
  TerminalKeyboard keyboard_;
  Screen screen_{has_true_color()};
  InputCollector input_;
  Image image_;
  int rows_ = 0;
};

}  // namespace

std::unique_ptr<Host> open_terminal(const HostOptions& /*options*/) {
  return std::make_unique<TerminalHost>();
}

}  // namespace steplog::detail
