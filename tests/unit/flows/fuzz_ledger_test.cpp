#include <gtest/gtest.h>

#include "fuzz_probes.hpp"
#include "probe/flows/fuzz/trials/ledger.hpp"

namespace wireprobe {
namespace {

const Bytes fine = "+OK\r\n";
const Bytes bad_type = "-ERR wrong type\r\n";
const Bytes not_found = "-ERR not found\r\n";

/// A case that one operator made, or several at random, with each server's reply.
Trial trial_of(const std::vector<std::string>& operators, const std::vector<Bytes>& replies) {
  FuzzCase input{.probe = probe_sending({"GET k\r\n"}, "resp"), .is_random = operators.size() > 1};
  for (const std::string& name : operators) input.changes.push_back({{name}});
  Recording recording{.probes = {input.probe}, .captures = {{}}};
  for (const Bytes& reply : replies) {
    recording.servers.push_back("s" + std::to_string(recording.servers.size()));
    recording.captures[0].push_back({{{{{.conn = "main", .bytes = reply}}}}});
  }
  return judged(std::move(input), std::move(recording));
}

/// Whether the case is kept, if fresh servers confirm whatever it shows.
bool is_kept(Ledger& ledger, const std::vector<std::string>& operators, const std::vector<Bytes>& replies) {
  const std::size_t before = ledger.kept().size();
  const Trial trial = trial_of(operators, replies);
  ledger.consider(trial);
  for (const Witness& suspect : ledger.next_suspects(10)) ledger.keep(suspect, {trial, suspect.difference});
  return ledger.kept().size() > before;
}

TEST(FuzzLedger, TwoKnownFaultsTogetherAreNotNew) {
  Ledger ledger({});
  EXPECT_TRUE(is_kept(ledger, {"fraction"}, {fine, bad_type, bad_type}));
  EXPECT_TRUE(is_kept(ledger, {"true"}, {bad_type, fine, bad_type}));
  EXPECT_FALSE(is_kept(ledger, {"fraction", "true"}, {fine, fine, bad_type}));
  EXPECT_TRUE(is_kept(ledger, {"null"}, {bad_type, bad_type, fine}));
}

TEST(FuzzLedger, OneKindOfChangeIsOneCauseWhateverItLeadsTo) {
  Ledger ledger({});
  EXPECT_TRUE(is_kept(ledger, {"duplicate"}, {fine, not_found}));
  EXPECT_FALSE(is_kept(ledger, {"duplicate"}, {":1\r\n", ":2\r\n"}));
  EXPECT_TRUE(is_kept(ledger, {"overflow"}, {":1\r\n", ":2\r\n"}));
}

TEST(FuzzLedger, ALaxServerMayStillFailLaterButOtherWordingIsNew) {
  Ledger ledger({});
  EXPECT_FALSE(is_kept(ledger, {"missing"}, {not_found, not_found}));
  EXPECT_TRUE(is_kept(ledger, {"true"}, {fine, bad_type}));
  EXPECT_FALSE(is_kept(ledger, {"false"}, {not_found, bad_type}));
  EXPECT_TRUE(is_kept(ledger, {"null"}, {"-ERR not that type\r\n", bad_type}));
}

TEST(FuzzLedger, AMildDifferenceNeverHidesAGraveOne) {
  Ledger ledger({});
  EXPECT_TRUE(is_kept(ledger, {"fraction"}, {not_found, bad_type}));
  EXPECT_TRUE(is_kept(ledger, {"fraction"}, {fine, bad_type}));
}

TEST(FuzzLedger, WhatIsAcceptedIsNotKept) {
  Ledger ledger({{.id = trial_of({"fraction"}, {fine, bad_type}).differences.at(0).id}});
  EXPECT_FALSE(is_kept(ledger, {"exponent"}, {fine, bad_type}));
  EXPECT_EQ(ledger.accepted_seen(), 1);
  EXPECT_TRUE(is_kept(ledger, {"null"}, {not_found, fine}));
}

TEST(FuzzLedger, RepeatedFalseAlarmsArePassedOver) {
  Ledger ledger({});
  for (int number = 0; number < 300; ++number) {
    ledger.consider(trial_of({"any"}, {":" + std::to_string(number) + "\r\n", ":-1\r\n"}));
    for (const Witness& suspect : ledger.next_suspects(10)) ledger.refute(suspect);
  }
  EXPECT_EQ(ledger.refuted(), 3);
}

}  // namespace
}  // namespace wireprobe
