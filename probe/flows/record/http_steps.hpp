#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "probe/flows/record/stencil.hpp"
#include "probe/protocol/http/cookie_jar.hpp"

/// All that `record` knows of HTTP itself: which requests stand alone, and how to write one as an `http`
/// step.
namespace wireprobe::recorder {

bool starts_http_request(std::string_view bytes);
/// Whether these are requests that leave no state on their connection.
bool is_only_http(std::string_view requests);
/// Whether a request or a reply says that the connection ends after it.
bool announces_close(std::string_view bytes);
/// Whether a request is one that changes nothing, by its method.
bool only_reads(const Message& request);

/// The parts of an `http` step that sends what this request did, if there is one. `jar` holds the cookies
/// that a replay will have by then.
std::optional<std::vector<Part>> http_parts(const Message& request, const Stencil& stencil,
                                            const Filler& fill, const CookieJar& jar, const Traffic& traffic);

}  // namespace wireprobe::recorder
