#include "jobs/triage/judge/crash.h"

#include <rapidcheck.h>

#include "base/text.h"
#include "tests/unit/support.h"

namespace blastcell::triage {
namespace {

TEST(Crash, SignalSignaturesSkipLibcAndOtherThreads) {
  EXPECT_EQ(SignalCrash(6, "toy", R"(PID 7 - core
TID 9:
#0  0x00007f0000008ad3 - libc.so.6
    [58254ca9]@0x7f0000000000+0x8ad3
#1  0x00007f0000003bfb abort - libc.so.6
    [58254ca9]@0x7f0000000000+0x3bfb
#2  0x0000550000001139 check(int) - /opt/toy
    [1b2c]@0x550000000000+0x1139
#3  0x0000550000001200 - /opt/toy
    [1b2c]@0x550000000000+0x11ff
TID 7:
#0  0x0000550000001300 main - /opt/toy
)")
                .Signature(),
            "SIGABRT in check < toy+0x11ff");
  EXPECT_EQ(SignalCrash(11, "toy", "").Signature(), "SIGSEGV in toy");
}

TEST(Crash, SanitizerSignaturesSkipTheSanitizer) {
  EXPECT_EQ(FindSanitizerReport(
                R"(==5==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x60 at pc 0x7f
WRITE of size 9 at 0x60 thread T0
    #0 0x7f01 in __interceptor_memcpy ../../../../src/libsanitizer/sanitizer_common/x.inc:827
    #1 0x5501 in copy_name(char const*, int) /src/a.cc:4
    #2 0x5502 in main /src/a.cc:9
    #3 0x7f02  (/lib/x86_64-linux-gnu/libc.so.6+0x27249)

allocated by thread T0 here:
    #0 0x5503 in make /src/a.cc:2
)")
                ->Signature(),
            "heap-buffer-overflow in copy_name < main");
  EXPECT_EQ(FindSanitizerReport("ok\n/src/a.c:7:12: runtime error: shift")->Signature(),
            "undefined behaviour in a.c:7:12");
  EXPECT_FALSE(FindSanitizerReport("all is well"));
}

TEST(Crash, AnOopsIsNamedByItsCauseNotByThePanicAfterIt) {
  const char* console =
      "[ 5.1] BUG: kernel NULL pointer dereference, address: 0000000000000000\r\n"
      "[ 5.1] RIP: 0010:toy_write.cold+0x5/0x20 [toy]\r\n[ 5.1] Call Trace:\r\n[ 5.1]  <TASK>\r\n"
      "[ 5.1]  ? __die+0x1f/0x70\r\n[ 5.1]  vfs_write+0xc4/0x3e0\r\n[ 5.1]  </TASK>\r\n"
      "[ 5.2] Kernel panic - not syncing: Fatal exception\r\n[ 5.2]  other+0x1/0x2\r\n";
  EXPECT_EQ(FindKernelCrash(console)->Signature(), "kernel oops in toy_write < vfs_write");
  EXPECT_FALSE(FindKernelCrash("[ 5.1] toy[9]: segfault at 0 ip 55 sp 7f error 4\r\n"));
}

TEST(Crash, PanicsAndLeaks) {
  const char* go =
      "panic: runtime error: index out of range [4] with length 3\n\n"
      "goroutine 1 [running]:\nmain.field(...)\n\t/src/a.go:3\nmain.main()\n\t/src/a.go:6 +0x8\n";
  EXPECT_EQ(FindPanic(go)->Signature(),
            "Go panic: runtime error: index out of range in main.field < main.main");
  for (const char* rust : {"thread 'main' panicked at src/a.rs:4:5:\nboom\n",
                           "thread 'main' panicked at 'boom', src/a.rs:4:5\n"}) {
    EXPECT_EQ(FindPanic(rust)->Signature(), "Rust panic in src/a.rs:4");
  }
  EXPECT_FALSE(FindPanic("panic: not from Go\n"));
  const char* leak =
      "==7==ERROR: LeakSanitizer: detected memory leaks\n\nDirect leak of 8 byte(s):\n"
      "    #0 0x7f in __interceptor_malloc a.cpp:69\n    #1 0x55 in keep /src/a.c:3\n\n";
  EXPECT_EQ(FindSanitizerReport(leak)->Signature(), "detected memory leaks in keep");
}

TEST(Crash, AnyTextGivesAShortPrintableSignature) {
  const std::vector<std::string> pieces = {"#0 ",
                                           "0x1 ",
                                           "in ",
                                           "(",
                                           ")",
                                           " - ",
                                           "\n",
                                           "TID ",
                                           "Oops: ",
                                           "[",
                                           "]",
                                           "a+0x1",
                                           "\x1b",
                                           "\xff",
                                           "ERROR: AddressSanitizer: ",
                                           "1: runtime error: ",
                                           " ",
                                           "RIP: 0010:"};
  EXPECT_TRUE(rc::check([&] {
    const std::string text =
        Join(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)), "");
    for (const auto& crash : {std::optional(SignalCrash(99, text, text)), FindSanitizerReport(text),
                              FindKernelCrash(text)}) {
      const std::string signature = crash.value_or(Crash{}).Signature();
      RC_ASSERT(signature.size() < 2000U);
      RC_ASSERT(signature.find_first_of("\x1b\n\xff") == std::string::npos);
    }
  }));
}

}  // namespace
}  // namespace blastcell::triage
