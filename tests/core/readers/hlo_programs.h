#pragma once

#include <string>

namespace pga::test {

/// HLO text whose entry has `body` on line 25. It may use x (f32[2,3]), the scalars zero, first and second, and the
/// computations sum, most, square, below3 and double.
std::string programWith(const std::string& body);

/// x times its transpose, as the compile cache would hold it.
std::string binaryProgram();

} // namespace pga::test
