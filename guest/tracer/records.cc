#include "guest/tracer/records.h"

#include "base/fd.h"

namespace blastcell::guest {

void AppendRecord(std::string& out, bc_event event, std::string_view first,
                  std::string_view second) {
  event.time_ns = std::chrono::nanoseconds(Now().time_since_epoch()).count();
  event.text_size[0] = first.size();
  event.text_size[1] = second.size();
  out.append(BytesOf(event)).append(first).append(second);
}

}  // namespace blastcell::guest
