#include "jobs/triage/spec.h"

namespace blastcell::triage {

std::string_view StarterFile() {
  return R"(# Run with: blastcell triage THIS-FILE --out evidence
# {version} and {poc} are filled in everywhere. Paths are relative to this file.
id = "R-1"                      # your name for the report
# cve = "CVE-2024-22195"
# purl = "pkg:pypi/jinja2"      # names the product in the OSV and OpenVEX drafts
poc = "poc.py"                  # a file or a folder
command = "python3 {poc}"
versions = ["1.0.0", "1.0.1"]
attempts = 20                   # for each version
timeout = 60                    # seconds, for each attempt

# requires = ["requests"]       # the PoC's own dependencies
# build = "make"                # run once, in the PoC's folder
# replace = { "reporter.example" = "callback.example" }   # applied to the PoC and recorded
# answers = ["yes"]             # the lines that the PoC reads from its input
# user = "root"                 # default: an ordinary user
# peer = true                   # run the PoC in a second VM, which calls the target "target"
# restart = true                # restart the service in each attempt, for a new address layout
# strace = true                 # trace the target's system calls; this changes its timing
# health = "curl -sf localhost:8080/"   # default: the target's `ready`

[target]                        # any key of a template file
template = "base"
copy = { "versions/{version}" = "/opt/target" }
# packages = ["python3-markupsafe"]
# env = { TARGET = "/opt/target" }
# setup = "make -C /opt/target"
# start = "/opt/target/serve --port 8080"
# ready = "curl -sf localhost:8080/"
# version = "/opt/target/serve --version"

[oracle]                        # a hit is an attempt in which all of these hold
file = "/tmp/hit"
# output = "uid=0"              # the PoC printed this
# regex = "uid=[0-9]+"
# not_output = "denied"
# exit_status = 0
# http_status = 500
# dns = "*.callback.example"
# command = "grep -q evil /etc/passwd"
# callback = "callback.example:4444"
# crash = "parse_header"        # a part of the crash's signature, or true for any
# hang = true
)";
}

}  // namespace blastcell::triage
