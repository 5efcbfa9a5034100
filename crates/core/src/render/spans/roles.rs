//! The tables of the Roles tab.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use super::{
    Faults, SpanTable, Verdict, differences, f1_cell, name_cell, score_cells, score_columns, system_column, verdict,
};
use crate::corpus::{Choice, counted, listed};
use crate::eval::Comparison;
use crate::eval::judge::kinds::ErrorClass;
use crate::eval::judge::members::Basis;
use crate::eval::query::selection::{Selection, SpanFilter};
use crate::eval::roles::study::report::{ErrorCost, Measure, StudyReport, SystemRoles};
use crate::eval::spans::SpanScore;
use crate::eval::stats::mcnemar::pairs;
use crate::render::answer::Answer;
use crate::render::table::{BinTally, Cell, Column, Link, Table, widest_gap};

const FAULTS: Faults = Faults { excess: SpanFilter::Excess, missed: SpanFilter::Missed, wrong: SpanFilter::Wrong };
/// The most roles on each side of a confusion matrix that is not to be complete.
const MOST_CONFUSED: usize = 12;

#[derive(Clone, Copy)]
pub struct Roles<'a> {
    pub comparison: &'a Comparison,
    pub report: &'a StudyReport,
    /// The system whose confusions and errors are shown; the leader unless given.
    pub system: Option<&'a str>,
    /// Whether to list everything, as a download does.
    pub is_complete: bool,
}

/// A figure that opens some spans, where the report does not say how many they are.
fn uncounted(cell: Cell, selection: Selection, hint: String) -> Cell {
    Cell { link: Some(Link::Selection(Box::new(selection))), hint, ..cell }
}

impl<'a> Roles<'a> {
    /// Best first.
    pub fn ranked(self) -> Vec<&'a SystemRoles> {
        let mut ranked: Vec<_> = self.report.systems.iter().collect();
        ranked.sort_by(|a, b| b.overall.f1.total_cmp(&a.overall.f1));
        ranked
    }

    /// The system that was chosen, or else the best that is not gold's, among those that suit.
    pub fn chosen(self, suits: fn(&SystemRoles) -> bool) -> Option<&'a SystemRoles> {
        let suited = self.ranked().into_iter().filter(|system| suits(system));
        suited.min_by_key(|system| (Some(system.name.as_str()) != self.system, system.is_gold))
    }

    fn measure(self) -> &'static str {
        if self.report.measure == Measure::Accuracy { "role F1" } else { "role agreement" }
    }

    /// Says which pairs of parsers the two scores put in opposite orders.
    fn ranking(self) -> Option<String> {
        let parsers: Vec<_> = self.ranked().into_iter().filter(|system| system.las.is_some()).collect();
        let swapped: Vec<String> = pairs(&parsers)
            .filter(|(a, b)| a.overall.f1 > b.overall.f1 && a.las < b.las)
            .map(|(a, b)| format!("{} above {}", a.name, b.name))
            .collect();
        if parsers.len() < 2 {
            return None;
        }
        if swapped.is_empty() {
            return Some("Roles and LAS rank the parsers alike.".to_owned());
        }
        Some(format!("Roles and LAS rank the parsers differently: roles put {}.", listed(&swapped)))
    }

    pub fn answer(self) -> Option<Answer> {
        let report = self.report;
        let ranked = self.ranked();
        let has_others = ranked.iter().any(|system| !system.is_gold);
        let contenders: Vec<_> = ranked
            .iter()
            .filter(|system| system.is_gold != has_others)
            .map(|system| (system.name.as_str(), system.overall.f1))
            .collect();
        let Verdict { headline, evidence } = verdict(self.measure(), &contenders, report.bootstrap.as_ref())?;
        let is_uploaded = self.comparison.members()[self.comparison.role_reference()].basis() == Basis::Roles;
        let against = match report.measure {
            Measure::Accuracy => "Accuracy against the gold roles".to_owned(),
            Measure::Agreement if is_uploaded => format!("Agreement with {}, not accuracy", report.reference),
            Measure::Agreement => {
                format!("Agreement with the model's reading of {}'s trees, not accuracy", report.reference)
            }
        };
        let sentences = counted(report.sentences, "sentence");
        let predicates = counted(report.propositions, "predicate");
        Some(Answer {
            headline: if report.is_partial { format!("So far, {headline}") } else { headline },
            evidence: format!("{evidence} {}", self.ranking().unwrap_or_default()).trim().to_owned(),
            scope: format!("{against}, on {sentences} with {predicates}."),
        })
    }

    /// `None` where the report has nothing to put in it.
    pub fn table(self, kind: SpanTable) -> Option<Table> {
        let bootstrap = self.report.bootstrap.as_ref()?;
        let lead = |cell: Cell, first: &str, second: &str| {
            uncounted(
                cell,
                Selection::new(SpanFilter::Ahead, first).detail(second),
                format!("Open the roles that {first} has right and {second} misses"),
            )
        };
        let table = match kind {
            SpanTable::RoleScores => self.scores()?,
            SpanTable::RoleDifferences => differences(self.comparison, bootstrap, lead),
            SpanTable::RolesAgainstLas => self.against_las()?,
            SpanTable::ErrorCosts => self.error_costs(),
            SpanTable::ErrorClasses => self.error_classes()?,
            SpanTable::RolesByLength => {
                self.breakdown("length", "sentence length", "Length", |system| system.by_length.iter().collect())
            }
            SpanTable::RolesByDistance => {
                self.breakdown("distance", "distance from the predicate", "Words between", |system| {
                    system.by_distance.iter().collect()
                })
            }
            SpanTable::RolesByRole => self.breakdown("role", "role", "Role", |system| system.labels.iter().collect()),
            SpanTable::RoleConfusion => self.confusion()?,
            SpanTable::RoleCorrections => self.corrections(),
            _ => return None,
        };
        (!table.rows.is_empty()).then_some(table)
    }

    fn scores(self) -> Option<Table> {
        let bootstrap = self.report.bootstrap.as_ref()?;
        let row = |system: &SystemRoles| {
            let source = match system.basis {
                Basis::Dependencies => "dependencies",
                Basis::Phrases => "phrases",
                Basis::Roles => "its own file",
                Basis::Words => "words alone",
            };
            let mut row = score_cells(self.comparison, &system.name, &system.overall, FAULTS, bootstrap);
            row.push(Cell::text(source));
            row
        };
        let mut columns = score_columns("roles");
        columns.push(Column::text("Roles from"));
        let title = if self.report.measure == Measure::Accuracy { "Role scores" } else { "Role agreement" };
        let note = "A role is right if its predicate, label and span are all the reference's, as the CoNLL-2005 scorer counts.";
        Some(Table::new(title, note, columns, self.ranked().into_iter().map(row).collect()))
    }

    fn against_las(self) -> Option<Table> {
        let row = |system: &SystemRoles| {
            let query = format!("wrong({},las)", crate::eval::query::quote_system(&system.name));
            let las = Cell {
                link: Some(Link::Query(query)),
                hint: "Open its wrong words".to_owned(),
                ..Cell::percent(Some(system.las?))
            };
            Some(vec![
                name_cell(self.comparison, &system.name),
                las,
                f1_cell(Some(&system.overall), Selection::new(SpanFilter::Wrong, &system.name)),
            ])
        };
        let columns = vec![
            Column::text("Parser"),
            Column::figures("LAS", "On the same sentences."),
            Column::figures("Role F1", "Of the roles that the model reads from the parser's trees."),
        ];
        Some(
            Table::new(
                "Roles against LAS",
                self.ranking()?,
                columns,
                self.ranked().into_iter().filter_map(row).collect(),
            )
            .with_best_in_columns(1..3),
        )
    }

    fn breakdown(
        self,
        facet: &str,
        what: &str,
        heading: &str,
        bins: fn(&SystemRoles) -> IndexMap<&String, &SpanScore>,
    ) -> Table {
        let systems: Vec<_> = self.ranked().into_iter().map(|system| (system.name.as_str(), bins(system))).collect();
        let all = systems
            .iter()
            .flat_map(|(_, bins)| bins)
            .filter(|(_, score)| score.correct + score.excess + score.missed > 0);
        let mut sizes: IndexMap<&String, usize> =
            all.map(|(bin, score)| (*bin, score.correct + score.missed)).collect();
        if facet == "role" {
            sizes.sort_by_key(|&role, &size| (Reverse(size), role));
        }
        let row = |(bin, size): (&String, usize)| {
            let filter = |filter: SpanFilter, name: &str| Selection::new(filter, name).at(facet, bin);
            let cells =
                systems.iter().map(|(name, bins)| f1_cell(bins.get(bin).copied(), filter(SpanFilter::Wrong, name)));
            [Cell::text(bin), Cell::count(size).picking(filter(SpanFilter::Expected, systems[0].0), size)]
                .into_iter()
                .chain(cells)
                .collect()
        };
        let columns =
            [Column::text(heading), Column::figures("Roles", "How many the reference has.")].into_iter().chain(
                systems.iter().map(|(name, _)| system_column(self.comparison, name, "F1 over the roles in this row.")),
            );
        let is_contender = |name: &str| self.report.systems.iter().any(|system| system.name == name && !system.is_gold);
        let lead = widest_gap(
            "role",
            sizes.iter().map(|(&bin, &size)| {
                let contenders = systems.iter().filter(|(name, _)| is_contender(name));
                let right = contenders.map(|(name, bins)| (*name, bins.get(bin).map_or(0, |score| score.correct)));
                BinTally { name: format!("{what} “{bin}”"), size, right: right.collect() }
            }),
        );
        let table = Table::new(format!("F1 by {what}"), "", columns.collect(), sizes.into_iter().map(row).collect());
        Table { lead, ..table }.shaded_against_best(2, 1)
    }

    fn confusion(self) -> Option<Table> {
        let system = self.chosen(|_| true)?;
        let mut cells: Vec<_> = system.confusion.iter().collect();
        cells.sort_by_key(|cell| Reverse(cell.count));
        let most = if self.is_complete { 200 } else { MOST_CONFUSED };
        let side = |roles: IndexSet<&'a str>| roles.into_iter().take(most).map(Some).chain([None]).collect::<Vec<_>>();
        let expected = side(cells.iter().filter_map(|cell| cell.expected.as_deref()).collect());
        let found = side(cells.iter().filter_map(|cell| cell.found.as_deref()).collect());
        let largest = cells.first()?.count;
        let cell = |expected: Option<&str>, found: Option<&str>| {
            let Some(confusion) = cells
                .iter()
                .find(|confusion| (confusion.expected.as_deref(), confusion.found.as_deref()) == (expected, found))
            else {
                return Cell::default();
            };
            let selection = match expected {
                Some(role) => Selection {
                    detail: confusion.found.clone(),
                    ..Selection::new(SpanFilter::Mistaken, &system.name).at("role", role)
                },
                None => Selection::new(SpanFilter::Invented, &system.name).at("role", found.unwrap_or_default()),
            };
            Cell::count(confusion.count)
                .picking(selection, confusion.count)
                .tinted(confusion.count as f64 / largest as f64)
        };
        let name = |role: Option<&str>| role.unwrap_or("no such span").to_owned();
        let row = |&role: &Option<&str>| {
            [Cell::text(name(role))].into_iter().chain(found.iter().map(|&other| cell(role, other))).collect()
        };
        let columns = [Column::text("Reference")]
            .into_iter()
            .chain(found.iter().map(|&role| Column::figures(name(role), "").within("The system says")));
        let mut note = "Only errors are counted, most frequent first. A span with other boundaries is “no such span” on both sides.".to_owned();
        if expected.len().max(found.len()) > most {
            note += &format!(" Only the {most} roles with the commonest errors are shown; a download has more.");
        }
        Some(
            Table::new(
                format!("Roles that {} confuses", system.name),
                note,
                columns.collect(),
                expected.iter().map(row).collect(),
            )
            .about("System", &system.name),
        )
    }

    fn corrections(self) -> Table {
        let ranked = self.ranked();
        let first =
            ranked.iter().map(|system| f1_cell(Some(&system.overall), Selection::new(SpanFilter::Wrong, &system.name)));
        let mut rows = vec![[Cell::text("As labelled")].into_iter().chain(first).collect()];
        for (step, name) in crate::eval::roles::oracle::STEPS.into_iter().enumerate() {
            let cell = |system: &&SystemRoles| {
                let correction = &system.corrections[step];
                Cell::percent(Some(correction.score.f1))
                    .picking(Selection::new(SpanFilter::Corrected, &system.name).detail(step + 1), correction.changed)
            };
            rows.push([Cell::text(name)].into_iter().chain(ranked.iter().map(cell)).collect());
        }
        let systems = ranked
            .iter()
            .map(|system| system_column(self.comparison, &system.name, "F1 after this correction and those above it."));
        let note = "An oracle corrects one kind of error after another (He et al., 2017). The larger a step, the more that kind costs.";
        Table::new(
            "F1 after each oracle correction",
            note,
            [Column::text("Correction")].into_iter().chain(systems).collect(),
            rows,
        )
    }

    fn errors_note(self) -> String {
        format!(
            "Each class is corrected alone, keeping the tree a tree, and the sentence is labelled again. Gains need not add up. Analysed: {} of {}, wherever a parser has gold's words.",
            crate::corpus::grouped(self.report.analysed),
            counted(self.report.sentences, "sentence")
        )
    }

    fn error_costs(self) -> Table {
        let parsers: Vec<_> = self.ranked().into_iter().filter(|system| !system.errors.is_empty()).collect();
        let cost = |system: &'a SystemRoles, class: ErrorClass| system.errors.iter().find(|cost| cost.class == class);
        let sum = |class: ErrorClass| {
            parsers.iter().filter_map(|system| cost(system, class)).map(|cost| cost.gain).reduce(|a, b| a + b)
        };
        let mut classes: Vec<_> = ErrorClass::ALL.iter().filter_map(|&class| Some((class, sum(class)?))).collect();
        classes.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        let largest = parsers.iter().map(|system| system.errors[0].gain).fold(0.01, f64::max);
        let row = |(class, _): (ErrorClass, f64)| {
            let cell = |system: &&'a SystemRoles| {
                cost(system, class).map_or(Cell::default(), |cost| {
                    gain_cell(system, cost).tinted((cost.gain / largest).max(0.0).powi(2))
                })
            };
            [Cell::text(class.title())].into_iter().chain(parsers.iter().map(cell)).collect()
        };
        let columns = parsers.iter().map(|system| {
            system_column(self.comparison, &system.name, "Points of F1 gained by correcting only this class.")
        });
        let columns = [Column::text("Class of wrong arc")].into_iter().chain(columns).collect();
        let lead = classes.first().filter(|(_, sum)| *sum > 0.0).map_or(String::new(), |(class, sum)| {
            format!(
                "The error that matters most is “{}”: correcting it alone would add {:.2} points of role F1{}.",
                class.title().to_lowercase(),
                sum / parsers.len() as f64,
                if parsers.len() > 1 { ", on average" } else { "" }
            )
        });
        let title = "Role F1 gained by correcting each class of error";
        Table { lead, ..Table::new(title, self.errors_note(), columns, classes.into_iter().map(row).collect()) }
    }

    fn error_classes(self) -> Option<Table> {
        let system = self.chosen(|system| !system.errors.is_empty())?;
        let row = |cost: &ErrorCost| {
            let count = |filter: SpanFilter, count: usize| {
                Cell::count(count).picking(Selection::new(filter, &system.name).detail(cost.class.name()), count)
            };
            let rate = (100.0 * (cost.returned as f64 - cost.lost as f64) / cost.arcs as f64).round();
            vec![
                Cell::text(cost.class.title()),
                count(SpanFilter::Arcs, cost.arcs),
                count(SpanFilter::Returned, cost.returned),
                count(SpanFilter::Lost, cost.lost),
                opening_changes(Cell::signed(rate, 0), system, cost),
                gain_cell(system, cost),
            ]
        };
        let columns = vec![
            Column::text("Class of wrong arc"),
            Column::figures(
                "Wrong arcs",
                "How often the parser makes this error. A wrong head is classed by gold's label.",
            ),
            Column::figures("Returned", "Roles that come right when only this class is corrected.").within("Roles"),
            Column::figures("Lost", "Roles that were right and then go wrong.").within("Roles"),
            Column::figures("For 100 arcs", "Roles returned less roles lost, for each hundred arcs corrected.")
                .within("Roles")
                .headed("Roles", "Gained per 100 arcs corrected"),
            Column::figures("F1 gained", "In points."),
        ];
        Some(
            Table::new(
                format!("The errors of {}", system.name),
                self.errors_note(),
                columns,
                system.errors.iter().map(row).collect(),
            )
            .about("System", &system.name),
        )
    }
}

/// A gain opens the roles that come right, and a loss those that go wrong.
fn opening_changes(cell: Cell, system: &SystemRoles, cost: &ErrorCost) -> Cell {
    let is_loss = cell.value.is_some_and(|value| value < 0.0) && cost.lost > 0;
    let (filter, count) = if is_loss { (SpanFilter::Lost, cost.lost) } else { (SpanFilter::Returned, cost.returned) };
    cell.picking(Selection::new(filter, &system.name).detail(cost.class.name()), count)
}

fn gain_cell(system: &SystemRoles, cost: &ErrorCost) -> Cell {
    opening_changes(Cell::signed(cost.gain, 2), system, cost)
}
