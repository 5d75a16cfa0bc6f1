#include "probe/store/captures.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <random>
#include <thread>

#include "probe/store/capture_format.hpp"
#include "probe/store/file_names.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

Probe probe_named(const std::string& name, const Bytes& line = "PING") {
  return {.name = name, .steps = {{.parts = {{Part::Form::line, line}}}}};
}

Capture replying(const Bytes& bytes) { return {{{.entries = {{.conn = "main", .bytes = bytes}}}}}; }

/// The probe and capture of data/format-1.txt.
Probe sample_probe() {
  return {.name = "sample",
          .steps = {{.action = Action::connect},
                    {.conn = "a b", .parts = {{Part::Form::line, "GET ${PORT}"}}, .then = Action::shutdown},
                    {.action = Action::wait, .conn = "", .wait = Duration{1500}}},
          .setup_steps = 1};
}

Capture sample_capture() {
  const Transcript full{.entries = {{.conn = "main", .bytes = "220 ${PORT}\r\n\n\xff\0\\ é \n "s},
                                    {.step = 1, .conn = "main", .end = Ending::reset},
                                    {.step = 1,
                                     .conn = "a b",
                                     .bytes = "abc",
                                     .end = Ending::truncated,
                                     .timeout = true,
                                     .unsent = 7,
                                     .died = "signal 6",
                                     .datagrams = {1, 0, 2},
                                     .status = 0,
                                     .unmet = {"text", "save ID"}},
                                    {.step = 2, .conn = "a b", .end = Ending::fin}},
                        .widths = {{"${PORT}", 5}}};
  Transcript reused = full;
  reused.reused = true;
  return {{reused, full, {.entries = {{.conn = "main", .end = Ending::refused}}}}};
}

const std::string format_1 = WIREPROBE_SOURCE_DIR "/tests/unit/store/data/format-1.txt";

TEST(CaptureFormat, Format1StaysReadable) {
  const StoredCapture stored = parse_capture(read_file(format_1));
  EXPECT_EQ(stored.capture, sample_capture());
  EXPECT_EQ(stored.fingerprint, fingerprint(sample_probe()));
}

TEST(CaptureFormat, WritesFormat1) {
  EXPECT_EQ(format_capture(ProbeSummary{sample_probe()}, sample_capture()), read_file(format_1));
}

TEST(CaptureFormat, Format2StaysReadable) {
  const Capture capture{{{.entries = {{.conn = "main",
                                       .bytes = "bye",
                                       .end = Ending::fin,
                                       .alert = "certificate required",
                                       .remarks = {"with an urgent byte"},
                                       .after = Duration{75'000},
                                       .clock = WallTime{Duration{1'800'000'000'000}},
                                       .sent = "GET 1 \r\n"}}}}};
  const std::string text = read_file(WIREPROBE_SOURCE_DIR "/tests/unit/store/data/format-2.txt");
  EXPECT_EQ(parse_capture(text).capture, capture);
  EXPECT_EQ(format_capture(ProbeSummary{sample_probe()}, capture), text);
}

TEST(CaptureFormat, SurvivesACheckoutWithCrlf) {
  std::string text;
  for (const char letter : read_file(format_1)) text += letter == '\n' ? "\r\n"s : std::string{letter};
  EXPECT_EQ(parse_capture(text).capture, sample_capture());
}

TEST(CaptureFormat, EveryCutAndEveryChangedByteIsNoticed) {
  const std::string text = read_file(format_1);
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    EXPECT_THROW(parse_capture(text.substr(0, at)), Error) << at;
    std::string changed = text;
    changed[at] ^= 1;
    EXPECT_THROW(parse_capture(changed), Error) << at;
  }
}

TEST(CaptureFormat, AnyBytesComeBackAndHugeOnesStaySmall) {
  std::mt19937 random{1};
  const ProbeSummary probe{probe_named("p")};
  for (const std::size_t size : {1, 2, 100, 1999, 2000, 2001, 65536, 200'000, 200'001, 200'002}) {
    for (const Bytes& alphabet : {"\n"s, " \r\n\\"s, "é"s, "\0\xff\x80z"s, "abc"s}) {
      Bytes bytes(size, '\0');
      for (char& byte : bytes) byte = alphabet[random() % alphabet.size()];
      const std::string text = format_capture(probe, replying(bytes));
      ASSERT_TRUE(parse_capture(text).capture == replying(bytes)) << size;
      EXPECT_EQ(text.find(" \n"), std::string::npos);
      EXPECT_LT(text.size(), size > 65536 ? size * 21 / 10 : 7 * size + 200);
    }
  }
}

TEST(FileNames, AreHarmlessAndDistinct) {
  EXPECT_EQ(to_file_name("http-1.0_é@x"), "http-1.0_é@x");
  EXPECT_EQ(to_file_name("../a b"), "%2E.%2Fa%20b");
  EXPECT_EQ(to_file_name("a%2Fb\n\xff"), "a%252Fb%0A%FF");
  EXPECT_EQ(from_file_name("a%252Fb%0A%FF"), "a%2Fb\n\xff");
  const std::string cut = to_file_name(std::string(300, '/') + 'a');
  EXPECT_LT(cut.size(), 240);
  EXPECT_NE(cut, to_file_name(std::string(300, '/') + 'b'));
  EXPECT_EQ(to_file_name(from_file_name(cut)), cut);
}

class Store : public testing::Test {
 protected:
  void SetUp() override {
    root = fs::temp_directory_path() / "wireprobe-test-XXXXXX";
    ASSERT_NE(mkdtemp(root.data()), nullptr);
    folder = root + "/captures";
  }
  void TearDown() override { fs::remove_all(root); }

  static Recording recording_of(const std::vector<std::string>& probes, const Bytes& reply = "+OK") {
    Recording recording{.servers = {"new", "old/1"}};
    for (const std::string& name : probes) {
      recording.probes.push_back(probe_named(name));
      recording.captures.push_back({replying(reply), replying(reply + name)});
    }
    return recording;
  }

  /// The trouble of the first server, a line each.
  static std::string trouble(const std::vector<std::string>& folders, const Recording& wanted) {
    std::string lines;
    for (const Trouble& each : load_captures(folders, {"new"}, wanted.probes).trouble)
      lines += each.message + '\n';
    return lines;
  }

  std::string root;
  std::string folder;
  Recording both = recording_of({"a", "b"});
};

TEST_F(Store, LoadsWhatItSaved) {
  std::vector<std::string> names{"..", "a/b", "a%2Fb", "TROUBLE"};
  for (int index = 0; index < 300; ++index) names.push_back(std::to_string(index));
  const Recording recording = recording_of(names);
  save_captures(folder, recording);
  const Recording loaded = load_captures({folder}, stored_servers({folder}), recording.probes);
  EXPECT_EQ(loaded.servers, recording.servers);
  EXPECT_TRUE(loaded.captures == recording.captures);
  EXPECT_TRUE(loaded.trouble.empty());
}

TEST_F(Store, LeavesUnchangedFilesAlone) {
  save_captures(folder, both);
  fs::create_hard_link(folder + "/new/a.txt", root + "/a");
  save_captures(folder, both);
  EXPECT_TRUE(fs::equivalent(folder + "/new/a.txt", root + "/a"));
  save_captures(folder, recording_of({"a"}, "-ERR"));
  EXPECT_FALSE(fs::equivalent(folder + "/new/a.txt", root + "/a"));
}

TEST_F(Store, ShardsMergeAndAMissingOneIsTrouble) {
  save_captures(root + "/1", recording_of({"a"}));
  save_captures(root + "/2", recording_of({"b"}));
  EXPECT_EQ(load_captures({root + "/1", root + "/2"}, both.servers, both.probes).captures, both.captures);
  EXPECT_EQ(trouble({root + "/1"}, both),
            "the capture is missing for the probe b; run again, or name the folder of every shard\n");
  EXPECT_EQ(trouble({root + "/1", root + "/2", "none"}, both), "there is no folder of captures at none\n");
}

TEST_F(Store, TwinsMustAgree) {
  save_captures(root + "/1", both);
  both.captures[0][0].samples.push_back(replying("again").samples[0]);
  save_captures(root + "/2", both);
  EXPECT_EQ(load_captures({root + "/1", root + "/2"}, both.servers, both.probes).captures, both.captures);
  save_captures(root + "/2", recording_of({"b"}, "-ERR"));
  EXPECT_EQ(
      trouble({root + "/1", root + "/2"}, both),
      root + "/1/new and " + root + "/2/new hold different captures of the probe b; leave one folder out\n");
}

TEST_F(Store, StaleAndDamagedCapturesAreTrouble) {
  save_captures(folder, both);
  both.probes[0] = probe_named("a", "PONG");
  write_file(folder + "/new/b.txt", "wireprobe capture 3\nend\n");
  EXPECT_EQ(trouble({folder}, both),
            "the capture is stale, made from a different version of the probe a; run again\n"
            "the capture is damaged for the probe b: " +
                folder + "/new/b.txt: it has format 3, which needs a newer wireprobe; run again\n");
  EXPECT_TRUE(load_captures({folder}, both.servers, both.probes).captures[0][0].samples.empty());
}

TEST_F(Store, AFailedRunKeepsOldCapturesButTheyDoNotPassForNew) {
  save_captures(folder, both);
  const std::string before = read_file(folder + "/new/a.txt");
  Recording failed = both;
  failed.captures[0][0] = failed.captures[1][0] = {};
  failed.trouble = {{"new", "did not start\n  status 1"}};
  save_captures(folder, failed);
  EXPECT_EQ(read_file(folder + "/new/a.txt"), before);
  const Recording loaded = load_captures({folder}, both.servers, both.probes);
  EXPECT_EQ(loaded.trouble, failed.trouble);
  EXPECT_EQ(loaded.captures, failed.captures);

  save_captures(folder, recording_of({"a"}));
  EXPECT_EQ(trouble({folder}, recording_of({"a"})), "");
  EXPECT_EQ(trouble({folder}, both), "did not start\n  status 1\n");
  save_captures(folder, recording_of({"b"}));
  EXPECT_EQ(trouble({folder}, both), "");
  EXPECT_FALSE(fs::exists(folder + "/new/TROUBLE"));
}

TEST_F(Store, AWriteThatFailsHalfwayLosesNothingAndLeavesNothing) {
  save_captures(folder, both);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::string message;
  try {
    save_captures(folder, recording_of({"a"}, Bytes(5000, 'x')));
  } catch (const Error& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(message, "cannot write " + folder + "/new/a.txt: File too large");
  EXPECT_EQ(load_captures({folder}, both.servers, both.probes).captures, both.captures);
  EXPECT_EQ(std::distance(fs::directory_iterator{folder + "/new"}, {}), 2);
}

TEST_F(Store, AReaderBesideTwoWritersSeesWholeFiles) {
  save_captures(folder, both);
  const auto keep_writing = [&](char letter) {
    for (int round = 0; round < 40; ++round)
      save_captures(folder, recording_of({"a", "b"}, Bytes(9000 + round, letter)));
  };
  const std::jthread first{keep_writing, 'x'};
  const std::jthread second{keep_writing, 'y'};
  for (int round = 0; round < 80; ++round) ASSERT_EQ(trouble({folder}, both), "");
}

TEST_F(Store, WritingKeepsLinksAndModes) {
  write_file(root + "/deep/er/real", "1");
  fs::permissions(root + "/deep/er/real", fs::perms::owner_all);
  fs::create_symlink("deep/er/real", root + "/link");
  write_file(root + "/link", "2");
  EXPECT_EQ(read_file(root + "/deep/er/real"), "2");
  EXPECT_EQ(fs::status(root + "/deep/er/real").permissions(), fs::perms::owner_all);
  EXPECT_THROW(refuse_overwrite(root + "/link", false), Error);
  EXPECT_NO_THROW(refuse_overwrite(root + "/link", true));
  EXPECT_THROW(write_file("/dev/full", "3"), Error);
  EXPECT_THROW(read_file("/dev/zero", 1 << 20), Error);
}

}  // namespace
}  // namespace wireprobe
