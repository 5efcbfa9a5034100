//! What every chart is made of: axes, marks that link, a legend and a caption.

use crate::render::svg::{COLOURS, Drawing, INK, QUIET, RULE, Xml, fitted_names, put, text_width};
use crate::render::table::{Cell, Link};

/// Shapes repeat the distinction that colours make.
const SHAPES: [&str; 5] = [
    "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
    "m-4-4h8v8h-8z",
    "m0-5.5l5.5 5.5-5.5 5.5-5.5-5.5z",
    "m0-5l5 9h-10z",
    "m0 5l5-9h-10z",
];
pub const WIDTH: f64 = 520.0;
pub const SMALL: f64 = 12.0;

/// Gives a link's address, or nothing in a chart that stands alone.
pub type Href<'a> = &'a dyn Fn(&Link) -> Option<String>;

/// A linear axis with round ticks.
pub struct Axis {
    pub low: f64,
    pub high: f64,
    pub step: f64,
    /// Where `low` and `high` lie in the drawing.
    pub low_pixel: f64,
    pub high_pixel: f64,
}

impl Axis {
    pub fn new(values: impl Iterator<Item = f64>, [low_pixel, high_pixel]: [f64; 2]) -> Self {
        let (least, most) =
            values.fold((100.0_f64, 0.0_f64), |(least, most), value| (least.min(value), most.max(value)));
        let step =
            [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0].into_iter().find(|step| (most - least) / step <= 6.0).unwrap_or(20.0);
        let high = (most.max(step) / step).ceil() * step;
        Self { low: ((least / step).floor() * step).min(high - step), high, step, low_pixel, high_pixel }
    }

    pub fn at(&self, value: f64) -> f64 {
        self.low_pixel + (value - self.low) / (self.high - self.low) * (self.high_pixel - self.low_pixel)
    }

    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> + '_ {
        let values =
            (0..=((self.high - self.low) / self.step).round() as usize).map(|tick| self.low + tick as f64 * self.step);
        values.map(|value| (self.at(value), format!("{value:.*}", usize::from(self.step < 1.0))))
    }
}

pub struct Canvas<'a> {
    body: String,
    href: Href<'a>,
}

impl<'a> Canvas<'a> {
    pub fn new(href: Href<'a>) -> Self {
        Self { body: String::new(), href }
    }

    /// Writes the caption under a plot of this height.
    pub fn finish(mut self, label: String, height: f64) -> Drawing {
        self.text((WIDTH / 2.0, height + 12.0), "middle", true, &label);
        Drawing { width: WIDTH, height: height + 26.0, label, body: self.body }
    }

    pub fn text(&mut self, (x, y): (f64, f64), anchor: &str, is_quiet: bool, text: &str) {
        let (class, fill) = if is_quiet { ("quiet", QUIET) } else { ("ink", INK) };
        put!(
            &mut self.body,
            r#"<text class="{class}" x="{x:.1}" y="{:.1}" text-anchor="{anchor}" font-size="{SMALL}" fill="{fill}">{}</text>"#,
            y + 4.0,
            Xml(text)
        );
    }

    pub fn rule(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64)) {
        put!(&mut self.body, r#"<path class="rule" d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{RULE}"/>"#);
    }

    /// A rule that stands out from the grid, such as that of zero.
    pub fn baseline(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64)) {
        put!(&mut self.body, r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{QUIET}"/>"#);
    }

    pub fn line(&mut self, system: usize, points: &[(f64, f64)]) {
        if points.is_empty() {
            return;
        }
        let points: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        put!(
            &mut self.body,
            r#"<path d="M{}" fill="none" stroke="{}" stroke-width="1.6"/>"#,
            points.join("L"),
            COLOURS[system % COLOURS.len()]
        );
    }

    /// Returns the SVG, for the caller to put in a link.
    fn shape(system: usize, (x, y): (f64, f64)) -> String {
        let shape = (system + system / COLOURS.len()) % SHAPES.len();
        let colour = COLOURS[system % COLOURS.len()];
        format!(r#"<path d="M{x:.1} {y:.1}{}" fill="{colour}" fill-opacity=".9"/>"#, SHAPES[shape])
    }

    pub fn mark(&mut self, system: usize, at: (f64, f64), name: &str, cell: &Cell) {
        self.linked(&Self::shape(system, at), name, cell);
    }

    pub fn bar(&mut self, system: usize, [from, to]: [f64; 2], y: f64, name: &str, cell: &Cell) {
        let colour = COLOURS[system % COLOURS.len()];
        self.linked(
            &format!(
                r#"<path d="M{from:.1} {:.1}H{to:.1}v14H{from:.1}z" fill="{colour}" fill-opacity=".75"/>"#,
                y - 7.0
            ),
            name,
            cell,
        );
    }

    pub fn whisker(&mut self, [low, high]: [f64; 2], y: f64) {
        self.baseline((low, y), (high, y));
        self.baseline((low, y - 3.0), (low, y + 3.0));
        self.baseline((high, y - 3.0), (high, y + 3.0));
    }

    /// The table beside a chart has the same links, so the keyboard skips these.
    fn linked(&mut self, shape: &str, name: &str, cell: &Cell) {
        let shape = format!("<title>{}: {}. {}</title>{shape}", Xml(name), cell.text, Xml(&cell.hint));
        match cell.link.as_ref().and_then(|link| Some((link.count()?, (self.href)(link)?))) {
            Some((count, href)) => {
                put!(&mut self.body, r#"<a href="{}" data-count="{count}" tabindex="-1">{shape}</a>"#, Xml(&href))
            }
            _ => put!(&mut self.body, "<g>{shape}</g>"),
        }
    }

    /// Draws the systems' keys from the top, and returns where they end.
    pub fn legend<'n>(&mut self, systems: impl Iterator<Item = (usize, &'n str)>) -> f64 {
        let mut x = 10.0;
        let mut y = 12.0;
        let (places, names): (Vec<usize>, Vec<&str>) = systems.unzip();
        for (place, name) in places.into_iter().zip(fitted_names(names, SMALL, 220.0)) {
            let width = text_width(&name, SMALL) + 24.0;
            if x + width > WIDTH {
                x = 10.0;
                y += 18.0;
            }
            self.body += &Self::shape(place, (x, y));
            self.text((x + 9.0, y), "start", false, &name);
            x += width;
        }
        y + 22.0
    }

    pub fn vertical_grid(&mut self, axis: &Axis, [top, bottom]: [f64; 2]) {
        for (x, label) in axis.ticks() {
            self.rule((x, top), (x, bottom));
            self.text((x, top - 10.0), "middle", true, &label);
        }
    }

    pub fn horizontal_grid(&mut self, axis: &Axis, left: f64) {
        for (y, label) in axis.ticks() {
            self.rule((left, y), (WIDTH - 10.0, y));
            self.text((left - 6.0, y), "end", true, &label);
        }
    }
}
