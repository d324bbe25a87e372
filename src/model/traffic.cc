#include "model/traffic.h"

template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::model::Traffic>();
