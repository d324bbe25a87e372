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

  static void Annotate(codec::Notes<JobRequest>& notes) {
    notes.HasDefaults();
    notes(&JobRequest::upload).About("The id of the upload that holds its inputs.");
    notes(&JobRequest::inputs_from).About("Or else an earlier job, whose inputs it gets.");
  }
};
BOOST_DESCRIBE_STRUCT(JobRequest, (model::Submission), (upload, inputs_from))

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
