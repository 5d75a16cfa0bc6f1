#pragma once

#include <string>
#include <vector>

#include "probe/report/report.hpp"
#include "probe/report/view/finding_view.hpp"

namespace wireprobe {

/// A label and what goes with it. All text in a document is visible UTF-8 without line breaks.
struct Row {
  std::string label;
  Lines lines;
};

/// One thing that a report has to tell.
struct Card {
  enum class Topic { trouble, finding, accepted, failed_case, survivors, verdict, notes, waits };
  Topic topic = Topic::notes;
  std::string title;
  std::string subtitle;
  std::string summary;     ///< Of a finding: the field, and what each group has there.
  std::vector<Row> input;  ///< What was sent.
  std::vector<Row> rows;   ///< What came of it.
  std::vector<Row> extras;
  const Finding* finding = nullptr;
};

struct Grid {
  struct Cell {
    std::string brief;
    std::string detail;  ///< For formats that have the room.
    Tone tone = Tone::plain;
    std::optional<std::size_t> group;  ///< Cells of one row with the same group get the same colour.
  };
  struct GridRow {
    std::string label;
    std::vector<Cell> cells;
    std::string about;  ///< The field.
    std::string aside;
    const Finding* finding = nullptr;
  };
  std::string caption;
  std::string corner;
  std::vector<std::string> columns;
  std::vector<GridRow> rows;
};

/// A report in words, for any job, with no format yet. It refers into the report.
struct Document {
  std::string headline;
  std::vector<Card> cards;
  Grid grid;
};

/// How much room a format has for the right-hand side of a row.
struct CardRoom {
  Frame frame;
  std::size_t earlier_steps = 2;       ///< How many steps before a finding's own to show.
  std::size_t earlier_rows = 1;        ///< For each of those.
  std::size_t whole_request_rows = 1;  ///< A longer request is cut down to its point.
};

Document describe(const Report& report, CardRoom room);

/// The parts of describe() that belong to one job. Each sets the headline and adds its cards and its grid.
void describe_findings(const Report& report, CardRoom room, Document& document);
void describe_checks(const Report& report, CardRoom room, Document& document);
void describe_mutants(const Report& report, CardRoom room, Document& document);

/// What was sent and what each group answered, at the place of the view.
Card place_card(const Report& report, const FindingView& view, CardRoom room);

Card trouble_card(const Trouble& trouble);

/// The command that shows a finding again, by running its probe alone.
std::string rerun_command(const Report& report, const Finding& finding);

/// Input, rows and extras, in that order.
std::vector<const Row*> all_rows(const Card& card);

}  // namespace wireprobe
