#include "probe/flows/roundtrip/trips.hpp"

#include "probe/flows/roundtrip/equality.hpp"

namespace wireprobe {
namespace {

Conversion encoding(const Trip& trip) { return {trip.encoder, Side::encoder, trip.item->value}; }

Check start_check(const Filters& filters, const Trip& trip) {
  Check check{.case_name = trip.item->name, .decoder = trip.decoder->name, .value = trip.item->value};
  if (trip.encoder == nullptr) {
    check.wire = *trip.item->wire;
    return check;
  }
  const Converted& encoded = filters.result(encoding(trip));
  check.encoder = trip.encoder->name;
  check.wire = encoded.output;
  check.problem = encoded.problem;
  if (!encoded.problem.empty()) check.result = CheckResult::encode_error;
  return check;
}

void finish_check(Check& check, const Converted& decoded) {
  Likeness likeness = decoded.problem.empty() ? compare_values(check.value, decoded.output)
                                              : Likeness{CheckResult::decode_error, decoded.problem};
  check.decoded = decoded.output;
  check.result = likeness.result;
  check.problem = std::move(likeness.problem);
}

}  // namespace

std::vector<Trip> trips_of(const Case& item, const std::vector<Codec>& codecs) {
  std::vector<const Codec*> encoders;
  for (const Codec& codec : codecs) {
    if (!codec.encode.empty()) encoders.push_back(&codec);
  }
  if (item.wire) encoders = {nullptr};
  std::vector<Trip> trips;
  for (const Codec* encoder : encoders) {
    for (const Codec& decoder : codecs) {
      if (!decoder.decode.empty()) trips.push_back({&item, encoder, &decoder});
    }
  }
  return trips;
}

std::vector<Check> make_trips(Filters& filters, const std::vector<Trip>& trips) {
  std::vector<Conversion> encodings;
  for (const Trip& trip : trips) {
    if (trip.encoder != nullptr) encodings.push_back(encoding(trip));
  }
  filters.run(std::move(encodings));

  std::vector<Check> checks;
  std::vector<Conversion> decodings;
  for (const Trip& trip : trips) {
    const Check& check = checks.emplace_back(start_check(filters, trip));
    if (check.result == CheckResult::ok) decodings.push_back({trip.decoder, Side::decoder, check.wire});
  }
  filters.run(decodings);

  auto decoding = decodings.begin();
  for (Check& check : checks) {
    if (check.result == CheckResult::ok) finish_check(check, filters.result(*decoding++));
  }
  return checks;
}

std::vector<Check> check_cases(Filters& filters, const std::vector<Case>& cases,
                               const std::vector<Codec>& codecs) {
  std::vector<Trip> trips;
  for (const Case& item : cases) {
    for (const Trip& trip : trips_of(item, codecs)) trips.push_back(trip);
  }
  return make_trips(filters, trips);
}

}  // namespace wireprobe
