#include "output/html/Page.h"

#include "output/html/PageData.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/SHA256.h"

namespace gpuinstr {
namespace {

#include "output/html/PageFiles.inc"

std::string permit(llvm::StringRef Inline) {
  return "'sha256-" +
         llvm::encodeBase64(
             llvm::SHA256::hash(llvm::arrayRefFromStringRef(Inline))) +
         "'";
}

/// Embeds data as base64, so that text from the user's program cannot be parsed
/// as markup.
void embed(const char *Id, llvm::StringRef Bytes, llvm::raw_ostream &Out) {
  namespace zlib = llvm::compression::zlib;
  llvm::SmallVector<uint8_t, 0> Packed;
  if (zlib::isAvailable()) {
    zlib::compress(llvm::arrayRefFromStringRef(Bytes), Packed, 4);
    Bytes = llvm::toStringRef(Packed);
  }
  Out << R"(<script type="application/octet-stream" id=")" << Id
      << (zlib::isAvailable() ? "\" data-packed>" : "\">")
      << llvm::encodeBase64(Bytes) << "</script>\n";
}

} // namespace

void writePage(const Trace &Events, const PageOptions &Options,
               llvm::raw_ostream &Out) {
  std::string Timeline;
  std::string Facts;
  llvm::raw_string_ostream(Facts) << describeRun(Events, Options, Timeline);
  Out << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta "
         "charset=\"utf-8\">\n"
      << R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src )"
      << permit(Style) << "; script-src " << permit(Script) << "\">\n"
      << R"(<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="gpuinstr )" GPUINSTR_VERSION R"(">
<link rel="icon" href="data:,">
<title>gpuinstr</title>
<style>)"
      << Style << "</style>\n</head>\n<body>\n"
      << Body;
  embed("facts", Facts, Out);
  embed("events", Timeline, Out);
  Out << "<script type=\"module\">" << Script
      << "</script>\n</body>\n</html>\n";
}

} // namespace gpuinstr
