#include "cli/machine/page_cache.hpp"

#include <cstring>
#include <utility>

namespace steplog::cli {

PageCache::Page* PageCache::load(std::uint64_t number) {
  std::unique_ptr<Page>& page = pages_[number];
  if (page) return page.get();
  page = std::make_unique<Page>();
  page->number = number;
  if (!process_.read(number * page_bytes, page->bytes.data(), page_bytes)) page.reset();
  return page.get();
}

PageCache::Page* PageCache::writable_page_at(std::uint64_t address) {
  Page* page = page_at(address);
  if (page != nullptr && !page->is_writable)
    page->is_writable = process_.write(page->number * page_bytes, page->bytes.data(), 1);
  return page != nullptr && *page->is_writable ? page : nullptr;
}

// No access is longer than a page.
bool PageCache::read(std::uint64_t address, void* into, std::size_t size) {
  const Page* page = page_at(address);
  const std::size_t here = std::min<std::size_t>(size, page_bytes - address % page_bytes);
  if (page == nullptr) return false;
  if (here != size && !read(address + here, static_cast<std::uint8_t*>(into) + here, size - here))
    return false;
  std::memcpy(into, &page->bytes[address % page_bytes], here);
  return true;
}

bool PageCache::is_writable(std::uint64_t address, std::size_t size) {
  return writable_page_at(address) != nullptr && writable_page_at(address + size - 1) != nullptr;
}

bool PageCache::write(std::uint64_t address, const void* from, std::size_t size) {
  Page* page = writable_page_at(address);
  const std::size_t here = std::min<std::size_t>(size, page_bytes - address % page_bytes);
  if (page == nullptr) return false;
  if (here != size && !write(address + here, static_cast<const std::uint8_t*>(from) + here, size - here))
    return false;
  std::memcpy(&page->bytes[address % page_bytes], from, here);
  if (!std::exchange(page->is_dirty, true)) dirty_.push_back(page);
  return true;
}

void PageCache::flush() {
  for (Page* page : std::exchange(dirty_, {})) {
    page->is_dirty = false;
    process_.write(page->number * page_bytes, page->bytes.data(), page_bytes);
  }
}

void PageCache::forget() {
  pages_.clear();
  recent_ = {};
}

}  // namespace steplog::cli
