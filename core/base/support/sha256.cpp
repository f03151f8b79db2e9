#include "core/base/support/sha256.h"

#include "core/base/support/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <memory>

namespace pga {
namespace {

void require(bool succeeded)
{
    if (!succeeded)
        throw Error(ErrorKind::Unsupported, {}, "OpenSSL could not compute a SHA-256 hash");
}

} // namespace

std::string sha256OfParts(const std::function<void(const TextSink&)>& produce)
{
    const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    require(context && EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) == 1);
    produce([&](std::string_view part) { require(EVP_DigestUpdate(context.get(), part.data(), part.size()) == 1); });
    std::array<unsigned char, 32> digest{};
    require(EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) == 1);
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string sha256Of(std::string_view bytes)
{
    return sha256OfParts([bytes](const TextSink& sink) { sink(bytes); });
}

} // namespace pga
