#pragma once

#include <enet/enet.h>

#include <array>
#include <map>
#include <stdexcept>
#include <steplog/steplog.hpp>

namespace duel {

inline ENetAddress on_loopback(std::uint16_t port) {
  ENetAddress address{0, port};
  enet_address_set_host_ip(&address, "127.0.0.1");
  return address;
}

/// Stands for the internet. It passes datagrams between a host and whoever else sends to its own port, but
/// loses some, and delays each by another time, so that they also come out of order.
class BadLine {
 public:
  BadLine(std::uint16_t host_port, std::uint32_t delay_ms, std::uint32_t loss_percent, std::uint64_t seed)
      : host_(on_loopback(host_port)), delay_ms_(delay_ms), loss_percent_(loss_percent), random_(seed) {
    if (enet_socket_bind(socket_, &own_) != 0 || enet_socket_get_address(socket_, &own_) != 0)
      throw std::runtime_error("cannot open a port");
    enet_socket_set_option(socket_, ENET_SOCKOPT_NONBLOCK, 1);
  }
  BadLine(const BadLine&) = delete;
  BadLine& operator=(const BadLine&) = delete;
  ~BadLine() { enet_socket_destroy(socket_); }

  [[nodiscard]] const ENetAddress& address() const { return own_; }

  void pass_on() {
    std::array<std::uint8_t, ENET_PROTOCOL_MAXIMUM_MTU> bytes{};
    ENetBuffer buffer = buffer_of(bytes);
    ENetAddress from{};
    for (int size = 0; (size = enet_socket_receive(socket_, &from, &buffer, 1)) > 0;) {
      const bool is_from_host = from.port == host_.port;
      if (!is_from_host) guest_ = from;
      if (random_.chance(loss_percent_, 100)) continue;
      const std::uint32_t delay = random_.between(delay_ms_ * 3 / 4, delay_ms_ * 5 / 4);
      on_the_way_.emplace(enet_time_get() + delay,
                          Datagram{is_from_host ? guest_ : host_, {bytes.begin(), bytes.begin() + size}});
    }
    for (; !on_the_way_.empty() && on_the_way_.begin()->first <= enet_time_get();
         on_the_way_.erase(on_the_way_.begin())) {
      Datagram& due = on_the_way_.begin()->second;
      buffer = buffer_of(due.bytes);
      enet_socket_send(socket_, &due.to, &buffer, 1);
    }
  }

 private:
  struct Datagram {
    ENetAddress to;
    std::vector<std::uint8_t> bytes;
  };

  static ENetBuffer buffer_of(std::span<std::uint8_t> bytes) {
    ENetBuffer buffer{};
    buffer.data = bytes.data();
    buffer.dataLength = bytes.size();
    return buffer;
  }

  ENetSocket socket_ = enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM);
  ENetAddress own_ = on_loopback(0);
  ENetAddress host_;
  ENetAddress guest_{};
  std::uint32_t delay_ms_;
  std::uint32_t loss_percent_;
  steplog::Random random_;
  /// By the time at which each is due.
  std::multimap<std::uint32_t, Datagram> on_the_way_;
};

}  // namespace duel
