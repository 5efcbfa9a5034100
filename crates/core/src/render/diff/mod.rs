//! The tree diff: gold and every system on one grid of word columns, stacked or combined.
//!
//! `rows` and `combined` decide what is shown, `folds` and `grid` where it goes, and `draw`, `spans` and `lines` turn it
//! into SVG. `figure` puts the parts together for a file.

mod combined;
mod draw;
mod figure;
mod folds;
mod grid;
mod lines;
mod rows;
mod spans;
mod text;
mod tikz;
mod wrap;

pub use self::combined::Line;
pub use self::draw::Decorations;
use self::draw::Painter;
use self::folds::Folds;
use self::grid::Grid;
use self::rows::Kind;
pub use self::rows::Row;
pub use self::text::text;
use super::svg::Drawing;
use crate::corpus::choice;
use crate::eval::view::roles::SentenceRoles;
use crate::eval::view::sentence::SentenceView;

choice! {
    /// How a sentence's trees are set out.
    pub enum View {
        /// Each distinct tree in a row of its own.
        Stacked = "stacked",
        /// Gold's tree once, each wrong arc once beneath it, and a line for each system.
        Combined = "combined",
    }
}

/// How to draw a diff. An option that is `None` is chosen to suit the sentence.
#[derive(Debug, Clone, Default)]
pub struct Style {
    /// Leaves out right arcs.
    pub differences_only: bool,
    /// Gives each system a row, even where its tree is another's.
    pub keeps_apart: bool,
    pub view: Option<View>,
    /// Whether the runs of words on which all agree are folded.
    pub folds: Option<bool>,
    /// The ids of words that are never folded, and of the first words of folds that have been opened.
    pub kept: Vec<usize>,
    pub opened: Vec<usize>,
}

/// In pixels: what a laptop's screen has room for beside the systems' names.
const SCREEN: f64 = 1120.0;

pub struct Diff<'a> {
    /// In the combined view, the first is gold's and the second has the wrong arcs.
    rows: Vec<Row<'a>>,
    /// Only the combined view has any.
    pub lines: Vec<Line<'a>>,
    sentence: &'a SentenceView,
    grid: Grid,
    has_frames: bool,
}

/// The parts of the combined view, all equally wide.
pub struct Combined {
    /// Gold's tree, with the wrong arcs beneath it.
    pub trees: Drawing,
    pub lines: Vec<Drawing>,
    pub roles: Option<Drawing>,
}

impl<'a> Diff<'a> {
    /// Stacked, with nothing folded. With `differences_only`, right arcs are left out.
    pub fn new(sentence: &'a SentenceView, roles: Option<&'a SentenceRoles>, differences_only: bool) -> Self {
        Self::styled(sentence, roles, &Style { differences_only, view: Some(View::Stacked), ..Style::default() })
    }

    /// Unless told otherwise, it combines more than two distinct trees, and folds a combined view that is too wide.
    pub fn styled(sentence: &'a SentenceView, roles: Option<&'a SentenceRoles>, style: &Style) -> Self {
        let mut rows = rows::rows(sentence, roles, style.differences_only, style.keeps_apart);
        let has_many = rows.iter().filter(|row| row.tree.has_arcs()).count() > 2;
        let is_combined = Self::can_combine(sentence) && style.view.map_or(has_many, |view| view == View::Combined);
        let lines = if is_combined { combined::lines(sentence) } else { Vec::new() };
        if is_combined {
            combined::combine(&mut rows, sentence, roles, &lines);
        }
        let gold = &sentence.trees[0];
        let mut grid = Grid::new(gold, &rows, &lines, Folds::default());
        let has_errors = lines.iter().any(|line| !line.remarks.is_empty());
        if style.folds.unwrap_or(has_errors && grid.width > SCREEN) {
            let folds = Folds::new(sentence, &rows, &style.kept, &style.opened);
            rows.iter_mut().for_each(|row| folds.apply(row));
            grid = Grid::new(gold, &rows, &lines, folds);
        }
        Self { rows, lines, sentence, grid, has_frames: roles.is_some_and(SentenceRoles::has_frames) }
    }

    pub fn can_combine(sentence: &SentenceView) -> bool {
        sentence.trees[0].has_arcs() && sentence.trees[1..].iter().any(|tree| tree.has_arcs())
    }

    /// The last tree alone, for editing. A word that has no head yet is simply left bare. `doubts` are the
    /// positions of words whose arcs a parser is unsure of, each with what to write after the label. `blank` is
    /// written on an arc that has no label.
    pub fn editable(
        sentence: &'a SentenceView,
        roles: Option<&'a SentenceRoles>,
        doubts: &[(usize, String)],
        blank: &str,
    ) -> Self {
        let mut rows = rows::rows(sentence, roles, false, true);
        rows.drain(..rows.len() - 1);
        let Row { arcs, tree, .. } = &mut rows[0];
        arcs.retain(|arc| arc.kind == Kind::Expected || tree.words[arc.word].head.is_some());
        for arc in arcs.iter_mut().filter(|arc| arc.kind != Kind::Expected) {
            if arc.kind == Kind::Right {
                arc.kind = Kind::Gold;
            }
            // A root is drawn as `root` when it has no label, which must not pass for an answer.
            if tree.words[arc.word].label == "_" && !blank.is_empty() {
                blank.clone_into(&mut arc.label);
            }
            if let Some((_, note)) = doubts.iter().find(|(word, _)| *word == arc.word) {
                arc.kind = Kind::Doubtful;
                arc.label = format!("{} {note}", arc.label);
            }
        }
        let grid = Grid::new(&sentence.trees[0], &rows, &[], Folds::default());
        Self { rows, lines: Vec::new(), sentence, grid, has_frames: roles.is_some_and(SentenceRoles::has_frames) }
    }

    /// Of a stacked view, only the row that has the tree of this name.
    pub fn only(mut self, name: &str) -> Option<Self> {
        let row = self.rows.iter().position(|row| row.tree.name == name || row.names.contains(&name))?;
        self.rows = vec![self.rows.swap_remove(row)];
        self.grid.columns.swap(0, row);
        self.grid.routes.swap(0, row);
        Some(self)
    }

    pub fn is_right_to_left(&self) -> bool {
        self.grid.is_right_to_left
    }

    pub fn is_combined(&self) -> bool {
        !self.lines.is_empty()
    }

    pub fn is_folded(&self) -> bool {
        !self.grid.folds.is_empty()
    }

    /// The rows that stand on their own: all of a stacked view's, and in a combined view those that have no arcs.
    pub fn stacked(&self) -> &[Row<'a>] {
        &self.rows[if self.is_combined() { 2 } else { 0 }..]
    }

    fn painter<'p>(&'p self, index: usize, decorations: &'p Decorations<'p>) -> Painter<'p> {
        let grid = &self.grid;
        let row = &self.rows[index];
        let trees = &self.sentence.trees;
        let columns = &grid.columns[index];
        let routes = &grid.routes[index];
        Painter { svg: String::new(), grid, row, columns, routes, trees, decorations, floor: 0.0 }
    }

    /// One drawing for each of [`Self::stacked`]. All are equally wide.
    pub fn drawings(&self, decorations: &Decorations<'_>) -> Vec<Drawing> {
        let draw = |index: usize| {
            let mut painter = self.painter(index, decorations);
            let words_end = painter.tree();
            let height = painter.roles(words_end + 5.0);
            let label = format!("The tree of {}", painter.row.title());
            Drawing { width: self.grid.width, height, label, body: painter.svg }
        };
        (self.rows.len() - self.stacked().len()..self.rows.len()).map(draw).collect()
    }

    pub fn combined(&self, decorations: &Decorations<'_>) -> Option<Combined> {
        if !self.is_combined() {
            return None;
        }
        let width = self.grid.width;
        let gold = self.rows[0].tree;
        let mut above = self.painter(0, decorations);
        let mut below = self.painter(1, decorations);
        let height = below.arcs_below(above.tree());
        let label = format!("The tree of {}, with the arcs that differ from it beneath", gold.name);
        let mut roles = None;
        if self.rows[0].predicates().next().is_some() {
            let mut bars = self.painter(0, decorations);
            let height = bars.roles(8.0) + 2.0;
            let label = "The roles, with those that differ beneath".to_owned();
            roles = Some(Drawing { width, height, label, body: bars.svg });
        }
        Some(Combined {
            trees: Drawing { width, height, label, body: above.svg + &below.svg },
            lines: self.lines.iter().map(|line| lines::draw(line, &self.grid, gold.words.len())).collect(),
            roles,
        })
    }
}
