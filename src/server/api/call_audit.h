#pragma once
#include "server/api/audit.h"
#include "server/api/router.h"

// What the audit log is told of a call.
namespace blastcell::api {

// Before the handler runs, so that an open call is seen and a crash does not lose it. Returns
// whether calls of this route are logged.
bool AuditBeginning(AuditLog& log, const Call& call, const Route& route);
// Before a guest's command starts. The command is the call's note.
void AuditCommand(AuditLog& log, const Call& call);
// `began` is when the call arrived, and `begun` what AuditBeginning said, if it was reached.
void AuditEnd(AuditLog& log, const Call& call, const Route& route, int64_t began, bool begun);

}  // namespace blastcell::api
