#include "core/readers/import/traceback.h"

namespace pga {

std::string innermostLineIn(std::string_view trace)
{
    constexpr std::string_view beforeFile = "File \"";
    constexpr std::string_view beforeLine = "\", line ";
    std::string found;
    for (std::size_t start = trace.find(beforeFile); start != std::string_view::npos; start = trace.find(beforeFile)) {
        trace.remove_prefix(start + beforeFile.size());
        const std::size_t end = trace.find(beforeLine);
        if (end == std::string_view::npos)
            break;
        const std::string_view file = trace.substr(0, end);
        trace.remove_prefix(end + beforeLine.size());
        if (found.empty() || file.find("/torch/") == std::string_view::npos)
            found = std::string(file).append(":").append(trace.substr(0, trace.find_first_not_of("0123456789")));
    }
    return found;
}

} // namespace pga
