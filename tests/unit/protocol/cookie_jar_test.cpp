#include "probe/protocol/http/cookie_jar.hpp"

#include <gtest/gtest.h>

#include "probe/protocol/conversation.hpp"

namespace wireprobe {
namespace {

void set(CookieJar& jar, const std::string& path, const std::vector<std::string>& cookies) {
  std::string reply = "HTTP/1.1 200 OK\r\nDate: Sun, 06 Nov 2050 08:49:37 GMT\r\nContent-Length: 0\r\n";
  for (const std::string& cookie : cookies) reply += "set-Cookie: " + cookie + "\r\n";
  EXPECT_TRUE(may_set_cookies(reply));
  jar.store(dissect_reply(reply + "\r\n", "", "GET " + path + " HTTP/1.1\r\nHost: h\r\n\r\n"));
}

TEST(CookieJar, SendsACookieUnderItsPathAndLongerPathsFirst) {
  CookieJar jar;
  set(jar, "/api/login?next=/a/b",
      {"all=1; Path=/; HttpOnly; Secure", "api= a=b ", "no value", "deep=3;path=/api/x/"});
  EXPECT_EQ(jar.header_for("/"), "all=1");
  EXPECT_EQ(jar.header_for("/apiary"), "all=1");
  EXPECT_EQ(jar.header_for("/api"), "api=a=b; all=1");
  EXPECT_EQ(jar.header_for("http://h/api/x/y"), "deep=3; api=a=b; all=1");
}

TEST(CookieJar, ReplacesAndDeletes) {
  CookieJar jar;
  set(jar, "/", {"a=1", "b=1", "c=1", "d=1", "e=1"});
  set(jar, "/login",
      {"a=2; Expires=Mon, 07-Nov-2050 00:00:00 GMT", "b=; Max-Age=0",
       "c=; Expires=Sun, 06 Nov 2050 08:49:37 GMT", "d=; expires=Thu, 01-Jan-70 00:00:01 GMT",
       "e=2; Max-Age=9; Expires=Thu, 01 Jan 1970 00:00:00 GMT"});
  EXPECT_EQ(jar.header_for("/"), "a=2; e=2");
}

}  // namespace
}  // namespace wireprobe
