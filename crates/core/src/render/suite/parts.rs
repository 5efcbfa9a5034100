//! A suite's lead as a heat map: kinds of error, or the bins of a breakdown, by treebanks.

use super::SuiteView;
use crate::eval::analysis::error_kinds::EXTRA_WORDS;
use crate::eval::suite::parts::Contribution;
use crate::eval::suite::report::rounded;
use crate::render::reasons::{reason, row_title};
use crate::render::table::{Cell, Column, Link, Table};
use crate::render::tables::bin_name;

impl SuiteView<'_> {
    /// The pair, with the better first.
    fn ahead_and_behind(&self) -> Option<[usize; 2]> {
        let has_scores =
            |system: usize| self.suite.macro_average(&self.suite.all_treebanks(), system, self.suite.word_measure());
        let [first, second] = [has_scores(self.first)?, has_scores(self.second)?];
        let pair = if first.mean > second.mean { [self.first, self.second] } else { [self.second, self.first] };
        (self.first != self.second).then_some(pair)
    }

    pub(super) fn reason(&self, pair: [usize; 2]) -> String {
        let parts = self.suite.contributions(pair, None);
        reason(self.name(pair[0]), parts.iter().map(|part| (part.name.as_str(), part.average.difference)))
    }

    /// By kind, or by one of the question's breakdowns.
    pub(super) fn parts(&self, breakdown: Option<usize>) -> Option<Table> {
        let suite = self.suite;
        let pair = self.ahead_and_behind()?;
        let facet = breakdown.map(|index| suite.question.facets[index]);
        let treebanks = suite.scored_treebanks(suite.word_measure());
        let mut parts = suite.contributions(pair, breakdown);
        parts.retain(|part| {
            part.name == EXTRA_WORDS || if facet.is_some() { part.words > 0 } else { part.errors != [0.0; 2] }
        });
        let largest =
            parts.iter().flat_map(|part| &part.by_treebank).fold(0.01, |most: f64, points| most.max(points.abs()));
        let link = |treebank: usize| {
            let counted = &suite.treebanks[treebank];
            let run =
                |system: usize| suite.systems[system].runs.iter().find_map(|&run| Some(counted.run(run)?.name.clone()));
            Some(Link::Parts { treebank: counted.name.clone(), pair: [run(pair[0])?, run(pair[1])?], facet })
        };
        let row = |part: &Contribution| {
            let name = facet
                .filter(|_| part.name != EXTRA_WORDS)
                .map_or(row_title(&part.name).to_owned(), |facet| bin_name(facet, &part.name));
            let mut cells = vec![Cell::text(name)];
            cells.extend(facet.map(|_| Cell::count(part.words)));
            let [low, high] = part.average.interval();
            cells.extend([part.average.difference, low, high].map(|points| Cell::signed(rounded(points), 2)));
            for (&treebank, &points) in treebanks.iter().zip(&part.by_treebank) {
                let cell = Cell { link: link(treebank), is_loss: points < 0.0, ..Cell::signed(rounded(points), 2) };
                cells.push(cell.tinted(points.abs() / largest));
            }
            cells
        };
        let mut columns = vec![Column::text(facet.map_or("Kind".to_owned(), |facet| facet.title()))];
        columns.extend(facet.map(|_| Column::figures("Words", "Gold words in the bin, in all the treebanks.")));
        columns.push(Column::figures("Average", "The points that it adds to the lead in the macro-average."));
        let lead_column = columns.len();
        let help = "It allows for other sentences, and with several runs for other seeds.";
        columns.extend(["From", "To"].map(|title| Column::figures(title, help).within("95% interval")));
        columns.extend(treebanks.iter().map(|&treebank| Column::figures(&suite.treebanks[treebank].name, "")));
        let [ahead, behind] = pair.map(|system| self.name(system));
        let metric = suite.word_measure().title();
        let by = facet.map_or("kind of error".to_owned(), |facet| facet.phrase());
        let note = "Each figure is the wrong words that the leader saves, as a percentage of the treebank's words. Runs are averaged.";
        let title = format!("The lead of {ahead} over {behind} in {metric}, by {by}");
        let mut table = Table::new(title, note, columns, parts.iter().map(row).collect());
        if facet.is_none_or(|facet| !facet.is_ordered()) {
            table.order(Some(-(lead_column as i64)));
        }
        if facet.is_none() {
            table.lead = self.reason(pair);
            let mut sum = vec![
                Cell::text("Whole lead"),
                Cell::signed(rounded(parts.iter().map(|part| part.average.difference).sum()), 2),
            ];
            sum.extend([Cell::default(), Cell::default()]);
            sum.extend(
                (0..treebanks.len())
                    .map(|index| Cell::signed(rounded(parts.iter().map(|part| part.by_treebank[index]).sum()), 2)),
            );
            table.rows.push(sum);
            table.summary_rows = 1;
        }
        Some(table.about("Metric", metric).about("First", ahead).about("Second", behind))
    }
}
