#pragma once
#include "codec/describe.h"

namespace blastcell::detonate {

// What can be run, and from kZip on what can be unpacked.
enum class SampleType { kElf, kSharedObject, kScript, kDeb, kZip, k7z, kTar, kCompressed, kEml };
BOOST_DESCRIBE_ENUM(SampleType, kElf, kSharedObject, kScript, kDeb, kZip, k7z, kTar, kCompressed,
                    kEml)

}  // namespace blastcell::detonate

// "shared-object" is spelt with a dash.
template <>
const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::detonate::SampleType>();
