#pragma once
#include "codec/describe.h"

namespace blastcell::detonate {

enum class SampleType {
  kElf,
  kSharedObject,
  kKernelModule,
  kAppImage,
  kScript,
  kDesktop,
  kDeb,
  kRpm,
  kNpm,
  kWheel,
  kSdist,
  kGem,
  kVsix,
  kJar,
  kContainerImage,
  kZip,
  k7z,
  kTar,
  kCompressed,
  kRar,
  kIso,
  kEml,
  kHtml,
  kPdf,
  kOffice,
  kText,
  kOther
};
BOOST_DESCRIBE_ENUM(SampleType, kElf, kSharedObject, kKernelModule, kAppImage, kScript, kDesktop,
                    kDeb, kRpm, kNpm, kWheel, kSdist, kGem, kVsix, kJar, kContainerImage, kZip, k7z,
                    kTar, kCompressed, kRar, kIso, kEml, kHtml, kPdf, kOffice, kText, kOther)

// Each group is a range of the list.
inline bool IsRunnable(SampleType type) { return type < SampleType::kZip; }
inline bool IsArchive(SampleType type) {
  return type >= SampleType::kZip && type < SampleType::kEml;
}
inline bool IsDocument(SampleType type) {
  return type >= SampleType::kEml && type < SampleType::kText;
}

inline bool IsSystemPackage(SampleType type) {
  return type == SampleType::kDeb || type == SampleType::kRpm;
}

}  // namespace blastcell::detonate

// Words such as "shared-object" are spelt with a dash.
template <>
const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::detonate::SampleType>();
