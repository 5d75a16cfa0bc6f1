#include "probe/model/hpack.hpp"

#include <nghttp2/nghttp2.h>

#include <memory>

namespace wireprobe {
namespace {

constexpr std::size_t bits_of_zero = 5;  // The code of '0' is 00000.

/// The Huffman code of `text` and of so many '0's after it that the library finds coding worthwhile.
Bytes huffman(Bytes text) {
  text.append(8 * text.size() + 8, '0');
  nghttp2_hd_deflater* made = nullptr;
  if (nghttp2_hd_deflate_new(&made, 4096) != 0) throw std::bad_alloc{};
  const std::unique_ptr<nghttp2_hd_deflater, decltype(&nghttp2_hd_deflate_del)> deflater{
      made, nghttp2_hd_deflate_del};
  Bytes name = ":path";
  const auto raw = [](Bytes& bytes) { return reinterpret_cast<std::uint8_t*>(bytes.data()); };
  const nghttp2_nv header{raw(name), raw(text), name.size(), text.size(), NGHTTP2_NV_FLAG_NO_INDEX};
  Bytes block(nghttp2_hd_deflate_bound(made, &header, 1), '\0');
  block.resize(nghttp2_hd_deflate_hd(made, raw(block), block.size(), &header, 1));
  // One byte names the header. Its value's length takes one more, or several if that one is full.
  std::size_t start = 2;
  if (block[1] == '\xff') {
    while ((block[start++] & 0x80) != 0) continue;
  }
  return block.substr(start);
}

}  // namespace

std::vector<Bytes> hpack_cores(std::string_view text) {
  Bytes eightfold;
  for (int copy = 0; copy < 8; ++copy) eightfold += text;
  const std::size_t bits = huffman(eightfold).size() - (eightfold.size() + 1) * bits_of_zero;
  std::vector<Bytes> cores;
  for (std::size_t zeros = 0; zeros < 8; ++zeros) {
    const std::size_t before = zeros * bits_of_zero;
    cores.emplace_back(
        Span{(before + 7) / 8, (before + bits) / 8}.of(huffman(Bytes(zeros, '0').append(text))));
  }
  return cores;
}

}  // namespace wireprobe
