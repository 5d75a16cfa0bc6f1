#pragma once

#include <string_view>
#include <vector>

#include "probe/model/server.hpp"
#include "probe/report/report.hpp"

namespace wireprobe {

/// Compares the runs of digits in turn, so "3.3" is older than "3.10", and "v3" is as old as "3.0".
bool is_older_version(std::string_view version, std::string_view than);

/// One verdict for each `server` rule and each server that failed an `expect` of a probe that names it.
/// A server that is not among `servers` claims nothing; `NAME@stored` is not judged.
std::vector<Verdict> judge_servers(const Spec& spec, const std::vector<Server>& servers,
                                   const Recording& recording);

/// One verdict for each rule and each codec, on that rule's side, that failed a case that names it. A codec
/// that passes the case with some partner is not blamed for a partner that fails it with everybody.
std::vector<Verdict> judge_codecs(const Spec& spec, const std::vector<Codec>& codecs,
                                  const std::vector<Case>& cases, const std::vector<Check>& checks);

}  // namespace wireprobe
