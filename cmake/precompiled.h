// The system headers that nearly every file includes, parsed once for the compiler and once for
// clang-tidy. A file must still include what it uses.
#include <algorithm>
#include <boost/describe.hpp>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <thread>
#include <tl/expected.hpp>
#include <variant>
#include <vector>
