#pragma once
#include <functional>
#include <string>

#include "engine/templates/catalog.h"
#include "jobs/branch_request.h"
#include "jobs/worker_pool.h"
#include "model/job.h"
#include "model/progress.h"

namespace blastcell::jobs {

using model::Request;

inline constexpr size_t kMaxFoundJobs = 1000;

// What a host gives each of its jobs.
struct Facilities {
  sandbox::Lab& lab;  // To start and delete guests.
  templates::Catalog& catalog;
  sandbox::Snapshots& snapshots;
  const sandbox::LabSettings& settings;
  std::string certificate;  // Of the fake internet's authority, in PEM.
  Path scratch;             // For unnamed files and TempFolders.

  static Facilities Of(const sandbox::Host& host, templates::Catalog& catalog) {
    return {*host.lab, catalog, host.snapshots, host.settings, host.certificate, host.scratch};
  }
};

// What is one job's own. A job that the server's death cut short is run again with the same
// `inputs` and `work`, and an empty `output`.
struct Assignment {
  std::string id;
  Path inputs;  // The uploaded files, under the relative names that the client gave. Read-only.
  Path work;    // For checkpoints; deleted when the job ends.
  Path output;  // Staged evidence; committed together with the report.
  std::function<void(const model::ProgressEvent&)> listener;  // Thread-safe.
  std::function<Request()> request;                           // Poll it.
  // Up to kMaxFoundJobs ended jobs of a kind, whose digest has this hash or term.
  std::function<Expected<std::vector<model::Job>>(const std::string& kind, const std::string& term)>
      find_jobs;
  WorkerPool* workers = nullptr;  // In a cluster.
  std::string owner;
  // All so far, the oldest first. Poll it.
  std::function<std::vector<BranchRequest>()> branch_requests = [] {
    return std::vector<BranchRequest>();
  };
};

// All that a running job may use.
struct Context : Facilities, Assignment {
  Context(Facilities facilities, Assignment assignment)
      : Facilities(std::move(facilities)), Assignment(std::move(assignment)) {}

  void Tell(const model::ProgressEvent& event) const { listener(event); }
  // Tells a step. The engine takes its progress in this form.
  Progress progress = [tell = listener](std::string_view text) {
    tell({.text = std::string(text)});
  };

  [[nodiscard]] bool cancelled() const { return request() == Request::kCancel; }
  [[nodiscard]] Status CheckCancelled() const {
    if (cancelled()) return Fail(Fault::kCancelled, "cancelled");
    return {};
  }
  [[nodiscard]] templates::Watcher watcher() const {
    return {progress, [poll = request] { return poll() == Request::kCancel; }};
  }
};

}  // namespace blastcell::jobs
