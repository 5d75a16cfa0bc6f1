#include "diff/classify/gist.hpp"

#include <algorithm>

namespace wireprobe::classify {

Bytes gist_of(std::string_view wording, const RecentlySent& sent) {
  wording = wording.substr(0, 200);
  Bytes gist;
  for (std::size_t at = 0; at < wording.size();) {
    const std::size_t end = std::min(wording.find_first_of(" \t\r\n", at), wording.size());
    std::string_view word = wording.substr(at, end - at);
    at = end + 1;
    if (word.empty()) continue;
    // Quoted input may hold anything, a closing quote included, so nothing after it is trusted.
    if (!gist.empty() && word.find_first_of("'\"`\\") == 0) break;
    const bool follows_colon = gist.ends_with(": ");
    const bool leads_on = word.ends_with(':');
    while (!word.empty() && std::string_view(".,:;!?").find(word.back()) != Bytes::npos)
      word.remove_suffix(1);
    const bool is_wording = is_plain_word(word) && !sent.echoes(word);
    if (is_wording) gist.append(word).append(leads_on ? ": " : " ");
    if (!is_wording && follows_colon) break;
  }
  std::erase(gist, ':');
  return gist;
}

}  // namespace wireprobe::classify
