#include "jobs/triage/report.h"

template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::triage::Report>();
