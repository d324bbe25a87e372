#include "server/http/message.h"

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <charconv>
#include <limits>

#include "base/text.h"

namespace blastcell::http {

namespace beast = boost::beast;

class Reader::Parser {
 public:
  virtual ~Parser() = default;
  // Returns how many bytes it took: 0 if it needs more.
  virtual Expected<size_t> Feed(std::string_view bytes) = 0;
  virtual bool EndsHere() = 0;  // At the end of the stream: whether the message is whole.
  [[nodiscard]] virtual bool done() const = 0;

  Head head;
  std::string body;  // Parsed, and not yet read from `taken` on.
  size_t taken = 0;
};

namespace {

template <bool kIsRequest>
class BeastParser final : public Reader::Parser, beast::http::basic_parser<kIsRequest> {
 public:
  BeastParser() {
    this->header_limit(kMaxHeadBytes);
    this->body_limit(std::numeric_limits<uint64_t>::max());
  }

  Expected<size_t> Feed(std::string_view bytes) override {
    beast::error_code error;
    const size_t count = this->put(boost::asio::const_buffer(bytes.data(), bytes.size()), error);
    if (error && error != beast::http::error::need_more) {
      return Fail(Fault::kBadInput, "not valid HTTP: ", error.message());
    }
    return count;
  }

  bool EndsHere() override {
    beast::error_code error;
    this->put_eof(error);
    return !error;
  }

  [[nodiscard]] bool done() const override { return this->is_done(); }

 private:
  using Text = beast::string_view;
  using Code = beast::error_code;

  void on_request_impl(beast::http::verb, Text method, Text target, int version, Code&) override {
    head.http_1_0 = version < 11;
    head.method = std::string(method);
    head.target = std::string(target);
  }
  void on_response_impl(int status, Text, int, Code&) override { head.status = status; }
  void on_field_impl(beast::http::field, Text name, Text value, Code&) override {
    if (this->is_header_done()) return;  // A trailer.
    const auto [entry, fresh] = head.headers.emplace(Lower(name), value);
    if (!fresh) entry->second += Cat(", ", std::string_view(value));
  }
  void on_header_impl(Code&) override {
    head.keep_alive = this->keep_alive();
    if (const auto length = this->content_length()) head.length = *length;
  }
  size_t on_body_impl(Text bytes, Code&) override {
    body.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  size_t on_chunk_body_impl(uint64_t, Text bytes, Code& code) override {
    return on_body_impl(bytes, code);
  }
  void on_body_init_impl(const boost::optional<uint64_t>&, Code&) override {}
  void on_chunk_header_impl(uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}
};

// Appends what the peer has sent; false at the end of the stream.
Expected<bool> ReadMore(Connection& connection, std::string& input, Deadline deadline) {
  char chunk[65536];
  const size_t count = TRY(connection.Read(chunk, deadline));
  input.append(chunk, count);
  return count > 0;
}

}  // namespace

std::string Head::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Reader::Reader(Connection& connection, Side side) : connection_(connection) {
  if (side == Side::kRequest) {
    parser_ = std::make_unique<BeastParser<true>>();
  } else {
    parser_ = std::make_unique<BeastParser<false>>();
  }
}

Reader::~Reader() = default;

bool Reader::done() const { return parser_->done(); }

Expected<Head> Reader::ReadHead(Deadline deadline) {
  while (input_.find("\r\n\r\n") == std::string::npos && input_.find("\n\n") == std::string::npos &&
         input_.size() <= kMaxHeadBytes) {
    if (!input_.empty() && !std::isupper(static_cast<unsigned char>(input_[0]))) {
      return Fail(Fault::kBadInput, "not valid HTTP: is one side using TLS and the other not?");
    }
    if (!TRY(ReadMore(connection_, input_, deadline))) {
      return Fail(input_.empty() ? Fault::kNotFound : Fault::kLab, "the connection was closed");
    }
  }
  const size_t end = input_.find("\r\n\r\n");
  if (std::min(end, input_.size()) > kMaxHeadBytes - 4) {
    return Fail(Fault::kBadInput, "the headers are larger than ", FormatSize(kMaxHeadBytes));
  }
  if (end == std::string::npos || TRY(parser_->Feed(input_)) != end + 4) {
    return Fail(Fault::kBadInput, "not valid HTTP: lines must end with CR LF");
  }
  input_.erase(0, end + 4);
  if (done()) connection_.Unread(std::exchange(input_, {}));
  return parser_->head;
}

Status Reader::Advance(Deadline deadline) {
  const size_t count = input_.empty() ? 0 : TRY(parser_->Feed(input_));
  input_.erase(0, count);
  if (done()) connection_.Unread(std::exchange(input_, {}));
  if (count > 0 || done()) return {};
  if (input_.size() > kMaxHeadBytes) return Fail(Fault::kBadInput, "a chunk's header is too long");
  if (TRY(ReadMore(connection_, input_, deadline)) || parser_->EndsHere()) return {};
  return Fail(Fault::kLab, "the connection was closed in mid-message");
}

Expected<size_t> Reader::ReadBody(std::span<char> into, Deadline deadline) {
  Parser& parser = *parser_;
  if (parser.taken == parser.body.size()) {
    parser.body.clear();
    parser.taken = 0;
    while (parser.body.empty() && !done()) TRY(Advance(deadline));
  }
  const size_t count = parser.body.copy(into.data(), into.size(), parser.taken);
  parser.taken += count;
  return count;
}

std::string FormatHead(std::string_view first_line, const Fields& headers) {
  std::string text = Cat(first_line, "\r\n");
  for (const auto& [name, value] : headers) text += Cat(name, ": ", Printable(value), "\r\n");
  return text + "\r\n";
}

std::string StatusLine(int status) {
  const std::string_view reason = beast::http::obsolete_reason(beast::http::int_to_status(status));
  return Cat("HTTP/1.1 ", status, " ", reason);
}

std::string FormatChunk(std::string_view bytes) {
  char digits[16];
  const char* end = std::to_chars(digits, digits + sizeof digits, bytes.size(), 16).ptr;
  return Cat(std::string_view(digits, end - digits), "\r\n", bytes, "\r\n");
}

}  // namespace blastcell::http
