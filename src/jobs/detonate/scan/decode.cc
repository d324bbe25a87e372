#include "jobs/detonate/scan/decode.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

namespace blastcell::detonate {
namespace {

using namespace std::string_view_literals;

constexpr size_t kShortestRun = 16;
constexpr int kMaxStarts = 1000;  // Of one kind of stream in the same bytes.
constexpr int8_t kForeign = -1;
constexpr int8_t kSpacer = -2;

// The decoders of libraries want one whole and aligned text. Here a text can begin anywhere, be in
// pieces, and have letters of something else before it.
struct Alphabet {
  Alphabet(const char* name, int bits, std::initializer_list<std::string_view> spellings,
           std::string_view spacers)
      : name(name), bits(bits) {
    values.fill(kForeign);
    for (const std::string_view digits : spellings) {
      for (size_t n = 0; n < digits.size(); ++n) values.at(static_cast<uint8_t>(digits[n])) = n;
    }
    for (const char spacer : spacers) values.at(static_cast<uint8_t>(spacer)) = kSpacer;
  }

  const char* name;
  int bits;
  std::array<int8_t, 256> values{};
};

// The values of the digits in each long run, with kForeign after each run.
std::vector<int8_t> RunsOf(const Alphabet& alphabet, std::string_view bytes) {
  std::vector<int8_t> runs;
  size_t start = 0;
  const auto end_run = [&] {
    if (runs.size() - start < kShortestRun) return runs.resize(start);
    runs.push_back(kForeign);
    start = runs.size();
  };
  for (const char byte : bytes) {
    const int8_t value = alphabet.values.at(static_cast<uint8_t>(byte));
    if (value >= 0) runs.push_back(value);
    if (value == kForeign) end_run();
  }
  end_run();
  return runs;
}

// Leaves out the first `skip` digits of each run.
std::string Pack(const std::vector<int8_t>& runs, int bits, int skip) {
  std::string bytes;
  uint32_t held = 0;
  int count = -skip * bits;
  for (const int8_t value : runs) {
    if (value == kForeign) {
      count = -skip * bits;
      continue;
    }
    held = held << bits | static_cast<uint8_t>(value);
    count += bits;
    if (count >= 8) bytes += static_cast<char>(held >> (count -= 8));
  }
  return bytes;
}

void DecodeUrl(std::string_view bytes, const Alphabet& hex, const Decoded& handle) {
  std::string plain;
  const auto digit = [&](size_t at) -> int {
    return at < bytes.size() ? hex.values.at(static_cast<uint8_t>(bytes[at])) : kForeign;
  };
  for (size_t at = 0; at < bytes.size(); ++at) {
    const bool escape = bytes[at] == '%' && digit(at + 1) >= 0 && digit(at + 2) >= 0;
    plain += escape ? static_cast<char>(digit(at + 1) * 16 + digit(at + 2)) : bytes[at];
    if (escape) at += 2;
  }
  // Noise has a few escapes by chance.
  if ((bytes.size() - plain.size()) * 1000 > bytes.size()) handle(kUrlEncoding, plain);
}

// Each of these returns how many bytes it has used.
size_t Inflate(std::string_view bytes, std::string& plain) {
  constexpr int kGzipOrZlib = 32 + MAX_WBITS;
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size())};
  std::array<char, 16 << 10> piece{};
  int status = inflateInit2(&stream, kGzipOrZlib);
  while (status == Z_OK && plain.size() < kMaxDecodedBytes) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    status = inflate(&stream, Z_NO_FLUSH);
    plain.append(piece.data(), piece.size() - stream.avail_out);
  }
  inflateEnd(&stream);
  return status == Z_STREAM_END ? stream.total_in : 0;
}

size_t Unarchive(std::string_view bytes, std::string& plain) {
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  for (const auto support : {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                             archive_read_support_filter_zstd, archive_read_support_filter_lz4,
                             archive_read_support_format_zip_streamable,
                             archive_read_support_format_7zip, archive_read_support_format_raw}) {
    support(reader.get());
  }
  if (archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) return 0;
  std::array<char, 16 << 10> piece{};
  archive_entry* entry = nullptr;
  while (plain.size() < kMaxDecodedBytes &&
         archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK) {
    const bool is_plain = archive_format(reader.get()) == ARCHIVE_FORMAT_RAW &&
                          archive_filter_count(reader.get()) == 1;
    if (is_plain) return 0;
    for (ssize_t size = 0;
         plain.size() < kMaxDecodedBytes &&
         (size = archive_read_data(reader.get(), piece.data(), piece.size())) > 0;) {
      plain.append(piece.data(), size);
    }
  }
  return std::max<int64_t>(archive_filter_bytes(reader.get(), -1), 0);
}

}  // namespace

void DecodeText(std::string_view bytes, const Decoded& handle) {
  static const std::array<Alphabet, 3> kAlphabets = {
      {{"hexadecimal", 4, {"0123456789abcdef", "0123456789ABCDEF"}, "\r\n :."},
       {"Base64",
        6,
        {"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
         "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"},
        "\r\n"},
       {"Base32",
        5,
        {"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "abcdefghijklmnopqrstuvwxyz234567"},
        "\r\n."}}};
  if (bytes.find('%') != std::string_view::npos) DecodeUrl(bytes, kAlphabets[0], handle);
  for (const Alphabet& alphabet : kAlphabets) {
    const std::vector<int8_t> runs = RunsOf(alphabet, bytes);
    for (int skip = 0; !runs.empty() && (skip == 0 || skip * alphabet.bits % 8 != 0); ++skip) {
      handle(alphabet.name, Pack(runs, alphabet.bits, skip));
    }
  }
}

void Decompress(std::string_view bytes, const Decoded& handle) {
  struct Format {
    const char* name;
    std::string_view magic;
    size_t (*open)(std::string_view, std::string&);
  };
  constexpr Format kFormats[] = {{"gzip", "\x1f\x8b\x08", Inflate},
                                 {"zlib", "\x78\x01", Inflate},
                                 {"zlib", "\x78\x5e", Inflate},
                                 {"zlib", "\x78\x9c", Inflate},
                                 {"zlib", "\x78\xda", Inflate},
                                 {"zip", "PK\3\4", Unarchive},
                                 {"bzip2", "BZh", Unarchive},
                                 {"xz", "\xfd\x37zXZ\0"sv, Unarchive},
                                 {"zstd", "\x28\xb5\x2f\xfd", Unarchive},
                                 {"lz4", "\x04\x22\x4d\x18", Unarchive},
                                 {"7z", "7z\xbc\xaf", Unarchive}};
  for (const Format& format : kFormats) {
    size_t at = bytes.find(format.magic);
    for (int tries = 0; at != std::string_view::npos && tries < kMaxStarts; ++tries) {
      std::string plain;
      const size_t used = format.open(bytes.substr(at), plain);
      if (!plain.empty()) handle(format.name, plain);
      if (plain.size() >= kMaxDecodedBytes) break;
      at = bytes.find(format.magic, at + std::max<size_t>(used, 1));
    }
  }
}

}  // namespace blastcell::detonate
