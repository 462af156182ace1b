#ifndef GPUINSTR_RUNTIME_CORE_UTF8_H
#define GPUINSTR_RUNTIME_CORE_UTF8_H

#include <cstdint>
#include <string>

namespace gpuinstr {

inline void appendUtf8(uint32_t CodePoint, std::string &Text) {
  const unsigned Further = CodePoint < 0x80      ? 0
                           : CodePoint < 0x800   ? 1
                           : CodePoint < 0x10000 ? 2
                                                 : 3;
  const unsigned Lead = Further ? 0xff80U >> Further : 0;
  Text += static_cast<char>(Lead | CodePoint >> 6 * Further);
  for (unsigned Left = Further; Left-- > 0;)
    Text += static_cast<char>(0x80 | (CodePoint >> 6 * Left & 0x3f));
}

} // namespace gpuinstr

#endif
