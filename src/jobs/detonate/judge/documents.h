#pragma once
#include "jobs/detonate/report.h"

namespace blastcell::detonate {

// Whether LibreOffice can run any of its macros.
bool HasMacrosToRun(const Document& document);
// Adds the documents to the report, with their links as indicators, and all in them that the lab
// does not run to `not_run`. Links count as such only if `links_are_the_point`, as in a mail.
void AddDocuments(std::vector<Document> documents, bool links_are_the_point, Draft& draft);

}  // namespace blastcell::detonate
