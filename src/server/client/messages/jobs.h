#pragma once
#include "model/job.h"
#include "model/progress.h"
#include "server/client/messages/common.h"

// Uploads, jobs and their files. A job itself is a model::Job.
namespace blastcell::api {

// POST /v1/uploads
struct Upload {
  std::string id;
};
BOOST_DESCRIBE_STRUCT(Upload, (), (id))

// PUT /v1/uploads/{id}/files
struct UploadQuery {
  std::string name;
  bool executable = false;

  static void Annotate(codec::Notes<UploadQuery>& notes) {
    notes(&UploadQuery::executable).Defaulted();
  }
};
BOOST_DESCRIBE_STRUCT(UploadQuery, (), (name, executable))

struct UploadedFile {
  uint64_t bytes = 0;
};
BOOST_DESCRIBE_STRUCT(UploadedFile, (), (bytes))

// POST /v1/jobs
struct JobRequest : model::Submission {
  std::string upload;
  std::string inputs_from;
  std::optional<std::string> package;
  std::optional<bool> fetch;

  static void Annotate(codec::Notes<JobRequest>& notes) {
    notes.HasDefaults();
    notes(&JobRequest::upload).About("The id of the upload that holds its inputs.");
    notes(&JobRequest::inputs_from).About("Or else an earlier job, whose inputs it gets.");
    notes(&JobRequest::package)
        .Size(1, 512)
        .About("For a detonation: the server fetches this package URL as the sample.");
    notes(&JobRequest::fetch).About("For a triage: the server fetches the packages that it names.");
  }
};
BOOST_DESCRIBE_STRUCT(JobRequest, (model::Submission), (upload, inputs_from, package, fetch))

// GET /v1/jobs
struct JobQuery {
  std::string kind;
  std::string state;
  std::string verdict;
  std::string since;
  std::string until;
  std::vector<std::string> meta;
  std::string q;
  int64_t offset = 0;
  int64_t limit = 100;

  static void Annotate(codec::Notes<JobQuery>& notes) {
    notes.HasDefaults();
    notes(&JobQuery::since).About("A time, or a date, which stands for its whole day in UTC.");
    notes(&JobQuery::until).About("Likewise.");
    notes(&JobQuery::meta).About("KEY=VALUE or KEY.");
    notes(&JobQuery::offset).AtLeast(0);
    notes(&JobQuery::limit).Range(1, 10'000);
  }
};
BOOST_DESCRIBE_STRUCT(JobQuery, (), (kind, state, verdict, since, until, meta, q, offset, limit))

// POST /v1/jobs/cancel
struct CancelRequest {
  std::string group;

  static void Annotate(codec::Notes<CancelRequest>& notes) {
    notes(&CancelRequest::group).Size(1, 128);
  }
};
BOOST_DESCRIBE_STRUCT(CancelRequest, (), (group))

struct Cancellation {
  uint64_t cancelled = 0;
};
BOOST_DESCRIBE_STRUCT(Cancellation, (), (cancelled))

// GET /v1/jobs/{id}/events
inline constexpr Event<model::ProgressMessage> kJobProgressEvent{"progress"};
inline constexpr Event<model::Job> kJobEndEvent{"end"};

// GET /v1/jobs/{id}/files gives a list of these.
struct JobFile {
  std::string name;
  std::string escaped_name;
  uint64_t size = 0;

  static void Annotate(codec::Notes<JobFile>& notes) {
    notes(&JobFile::escaped_name).About("The name's exact bytes, with percent escapes.");
  }
};
BOOST_DESCRIBE_STRUCT(JobFile, (), (name, escaped_name, size))

// GET /v1/jobs/{id}/file
struct JobFileQuery : NameQuery {
  int64_t offset = 0;
  std::optional<int64_t> length;

  static void Annotate(codec::Notes<JobFileQuery>& notes) {
    notes(&JobFileQuery::offset).Defaulted().AtLeast(0).About("Of the first byte to send.");
    notes(&JobFileQuery::length).AtLeast(0).About("At most so many bytes.");
  }
};
BOOST_DESCRIBE_STRUCT(JobFileQuery, (NameQuery), (offset, length))

// GET /v1/jobs/{id}/similar gives a list of these.
struct SimilarJob : model::Job {
  int64_t distance = 0;

  static void Annotate(codec::Notes<SimilarJob>& notes) {
    notes(&SimilarJob::distance).Required().About("Between the samples' TLSH, from 0 to 100.");
  }
};
BOOST_DESCRIBE_STRUCT(SimilarJob, (model::Job), (distance))

// GET /v1/jobs/{id}/page
struct PageQuery {
  std::string name = "report.html";
  std::string ticket;

  static void Annotate(codec::Notes<PageQuery>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(PageQuery, (), (name, ticket))

// GET /v1/jobs/{id}/page/ticket
struct PageTicketQuery {
  std::string name;

  static void Annotate(codec::Notes<PageTicketQuery>& notes) {
    notes.HasDefaults();
    notes(&PageTicketQuery::name).About("Exactly as it will be given with the ticket.");
  }
};
BOOST_DESCRIBE_STRUCT(PageTicketQuery, (), (name))

struct PageTicket {
  std::string ticket;
};
BOOST_DESCRIBE_STRUCT(PageTicket, (), (ticket))

}  // namespace blastcell::api
