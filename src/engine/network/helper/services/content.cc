#include "engine/network/helper/services/content.h"

#include <elf.h>

#include <algorithm>
#include <optional>

#include "base/fd.h"
#include "base/text.h"
#include "engine/network/address.h"
#include "protocol/marks.h"

namespace blastcell::network::helper {
namespace {

using namespace std::string_literals;

// An x86-64 program that exits with status 0.
std::string Program() {
  constexpr uint64_t kBase = 0x400000;
  constexpr uint64_t kHeaders = sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr);
  const std::string code = "\x31\xff\xb8\x3c\0\0\0\x0f\x05"s;  // xor edi,edi; mov eax,60; syscall
  const Elf64_Ehdr file{.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                        .e_type = ET_EXEC,
                        .e_machine = EM_X86_64,
                        .e_version = EV_CURRENT,
                        .e_entry = kBase + kHeaders,
                        .e_phoff = sizeof(Elf64_Ehdr),
                        .e_ehsize = sizeof(Elf64_Ehdr),
                        .e_phentsize = sizeof(Elf64_Phdr),
                        .e_phnum = 1};
  const Elf64_Phdr segment{.p_type = PT_LOAD,
                           .p_flags = PF_R | PF_X,
                           .p_vaddr = kBase,
                           .p_filesz = kHeaders + code.size(),
                           .p_memsz = kHeaders + code.size(),
                           .p_align = 4096};
  return Cat(BytesOf(file), BytesOf(segment), code);
}

// The images are one pixel each.
std::string Png() {
  return "\x89PNG\r\n\x1a\n"
         "\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9b\x55"
         "\0\0\0\x0aIDAT\x78\x9c\x63\x60\0\0\0\x02\0\x01\x48\xaf\xa4\x71"
         "\0\0\0\0IEND\xae\x42\x60\x82"s;
}

std::string Gif() {
  return "GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0;"s;
}

std::string Jpeg() {
  const std::string one_code = "\x01" + std::string(16, '\0');
  return Cat("\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01\0\x01\0\0"s, "\xff\xdb\0\x43\0"s,
             std::string(64, '\x01'), "\xff\xc0\0\x0b\x08\0\x01\0\x01\x01\x01\x11\0"s,
             "\xff\xc4\0\x14\0"s, one_code, "\xff\xc4\0\x14\x10"s, one_code,
             "\xff\xda\0\x08\x01\x01\0\0\x3f\0\x3f\xff\xd9"s);
}

// A tar archive with no members, in one stored block.
std::string Gzip() {
  return Cat("\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\0\x04\xff\xfb"s, std::string(1024, '\0'),
             "\x2e\xaf\xb5\xef\0\x04\0\0"s);
}

std::string Pdf() {
  std::string file = "%PDF-1.4\n";
  std::string table = "xref\n0 4\n0000000000 65535 f \n";
  int number = 0;
  for (const char* object : {"/Catalog/Pages 2 0 R", "/Pages/Kids[3 0 R]/Count 1",
                             "/Page/Parent 2 0 R/MediaBox[0 0 612 792]"}) {
    table += Cat(Cat(10'000'000'000 + file.size()).substr(1), " 00000 n \n");
    file += Cat(++number, " 0 obj\n<</Type", object, ">>\nendobj\n");
  }
  return Cat(file, table, "trailer\n<</Size 4/Root 1 0 R>>\nstartxref\n", file.size(), "\n%%EOF\n");
}

// `plain` is what follows `start` in text that is not marked.
std::string Runnable(std::string_view start, std::string_view plain, bool marked) {
  return Cat(start, marked ? protocol::MarkedCode(protocol::kDownloadMark) : plain);
}

Content ShellScript(bool marked) {
  return {"text/x-shellscript", Runnable("#!/bin/sh\n", "exit 0\n", marked)};
}

Content Acknowledgement(bool marked) {
  std::string members = R"("status":"ok")";
  for (const char* key : {"cmd", "command", "task"}) {
    if (!marked) break;
    members += Cat(",\"", key, "\":\"", protocol::MarkedCommand(protocol::kCommandMark), '"');
  }
  return {"application/json", Cat('{', members, "}\n")};
}

std::string_view WithoutQuery(std::string_view path) {
  return path.substr(0, path.find_first_of("?#"));
}

std::optional<Content> ByEnding(std::string_view path, bool marked) {
  const std::string ending = Cat(" ", Lower(path.substr(path.find_last_of("./") + 1)), " ");
  const auto is = [&](std::string_view endings) {
    return endings.find(ending) != std::string_view::npos;
  };
  if (is(" html htm php asp aspx jsp ")) return Page("Welcome");
  if (is(" sh bash ")) return ShellScript(marked);
  if (is(" py "))
    return Content{"text/x-python", Runnable("#!/usr/bin/env python3\n", "pass\n", marked)};
  if (is(" pl ")) return Content{"text/x-perl", Runnable("#!/usr/bin/perl\n", "exit 0;\n", marked)};
  if (is(" elf bin out x86 x64 x86_64 amd64 "))
    return Content{"application/octet-stream", Program()};
  if (is(" txt conf cfg ini log csv ")) return Content{"text/plain", Runnable("", "ok\n", marked)};
  if (is(" json ")) return Acknowledgement(marked);
  if (is(" xml "))
    return Content{"application/xml", "<?xml version=\"1.0\"?>\n<status>ok</status>\n"};
  if (is(" js ")) return Content{"text/javascript", "\"use strict\";\n"};
  if (is(" css ")) return Content{"text/css", "body { margin: 0; }\n"};
  if (is(" png ico ")) return Content{"image/png", Png()};
  if (is(" gif ")) return Content{"image/gif", Gif()};
  if (is(" jpg jpeg ")) return Content{"image/jpeg", Jpeg()};
  if (is(" pdf ")) return Content{"application/pdf", Pdf()};
  if (is(" zip jar ")) return Content{"application/zip", "PK\x05\x06" + std::string(18, '\0')};
  if (is(" tar ")) return Content{"application/x-tar", std::string(1024, '\0')};
  if (is(" gz tgz ")) return Content{"application/gzip", Gzip()};
  return std::nullopt;
}

bool AsksForOwnAddress(std::string_view host, std::string_view path) {
  constexpr std::string_view kHosts[] = {"*ipify.*",  "ifconfig.*", "*icanhazip.*",
                                         "checkip.*", "ident.me",   "ipecho.*"};
  return path == "/ip" ||
         std::ranges::any_of(kHosts, [&](auto pattern) { return Matches(pattern, host); });
}

}  // namespace

Content Page(std::string_view title) {
  return {"text/html", Cat("<!DOCTYPE html>\n<html>\n<head><title>", title,
                           "</title></head>\n<body><h1>", title, "</h1></body>\n</html>\n")};
}

Content ContentForFile(std::string_view path, bool marked) {
  return ByEnding(path, marked).value_or(ShellScript(marked));
}

Content ContentForRequest(std::string_view method, std::string_view host, std::string_view path,
                          std::string_view user_agent, bool marked) {
  path = WithoutQuery(path);
  if (method != "GET" && method != "HEAD") return Acknowledgement(marked);
  if (AsksForOwnAddress(host, path)) return {"text/plain", "203.0.113.77\n"};
  if (auto content = ByEnding(path, marked)) return std::move(*content);
  if (path.find("/api/") != std::string_view::npos) return Acknowledgement(marked);
  return path.ends_with('/') || user_agent.starts_with("Mozilla") ? Page("Welcome")
                                                                  : ShellScript(marked);
}

}  // namespace blastcell::network::helper
