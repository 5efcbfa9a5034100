//! Charts in which every mark is a link.

mod canvas;
pub mod plots;

use self::canvas::{Axis, WIDTH};
pub use self::canvas::{Canvas, Href};
use self::plots::{Bins, Series};
use super::svg::Drawing;
use super::table::Cell;
use super::table::Table;
use super::tables::LEAD_COLUMN;
use super::tables::{Figures, Focus, TableKind, bin_cell, bin_name, f1_cell};
use crate::corpus::{choice, grouped};
use crate::eval::Judged;
use crate::eval::analysis::facet::Facet;
use crate::eval::analysis::speed::{recommend, timed_alike};

choice! {
    /// A chart of the report.
    pub enum ChartKind {
        Breakdown = "breakdown",
        Intervals = "intervals",
        Speed = "speed",
ErrorKinds = "error-kinds",
    }
}

/// `None` where there is nothing to plot.
pub fn chart(focus: Focus<'_>, kind: ChartKind, href: Href<'_>) -> Option<Drawing> {
    let mut canvas = Canvas::new(href);
    let title = focus.measure.title();
    let (label, height) = match kind {
        ChartKind::Breakdown => {
            let title = match (focus.facet, focus.figures) {
                (Facet::Label | Facet::Distance | Facet::Root, Figures::Sides) => {
                    format!("{} recall", focus.metric.title())
                }
                (Facet::Label | Facet::Distance | Facet::Root, _) => format!("{} F1", focus.metric.title()),
                _ => focus.share_title(),
            };
            let count = focus.evaluation.breakdown(focus.facet).bins.iter().filter(|bin| bin.gold > 0).count();
            let facet = focus.facet.phrase();
            (format!("{title} by {facet}{}", plots::bins_left_out(count)), bins(&mut canvas, focus)?)
        }
        ChartKind::Intervals => (
            format!("{title} with 95% confidence intervals"),
            plots::intervals(&mut canvas, &focus.table(TableKind::Intervals)?, 1)?,
        ),
        ChartKind::ErrorKinds => return kinds_chart(focus, &focus.table(TableKind::ErrorKinds)?, href),
        ChartKind::Speed => (format!("{title} against words a second"), speed(&mut canvas, focus)?),
    };
    Some(canvas.finish(label, height))
}

/// From the table of kinds, whose intervals are costly to make again.
pub fn kinds_chart(focus: Focus<'_>, table: &Table, href: Href<'_>) -> Option<Drawing> {
    let mut canvas = Canvas::new(href);
    let [ahead, behind] = focus.ahead_and_behind()?.map(Judged::name);
    let sides = [(focus.place(ahead)?, ahead), (focus.place(behind)?, behind)];
    let height = plots::bars(&mut canvas, table, LEAD_COLUMN, sides)?;
    Some(canvas.finish("Points gained on each kind of error, with 95% intervals".to_owned(), height))
}

fn bins(canvas: &mut Canvas<'_>, focus: Focus<'_>) -> Option<f64> {
    let breakdown = focus.evaluation.breakdown(focus.facet);
    let mut bins = breakdown.bins.iter().filter(|bin| bin.gold > 0).collect::<Vec<_>>();
    bins.truncate(plots::MOST_BINS);
    let series = |judged: &Judged| {
        let place = focus.place(judged.name())?;
        let cell = if focus.figures == Figures::Sides { bin_cell } else { f1_cell };
        let cells = bins.iter().map(|bin| cell(bin, &bin.systems[place], focus.metric)).collect();
        Some(Series { place, name: judged.name().to_owned(), cells })
    };
    // The root's bin is no distance, so a line stops before it.
    let on_line = bins.iter().take_while(|bin| !matches!(bin.query.as_str(), "root" | "headless")).count();
    let plot = Bins {
        names: bins.iter().map(|bin| bin_name(focus.facet, &bin.name)).collect(),
        sizes: Some(("words", bins.iter().map(|bin| bin.gold).collect())),
        on_line: if focus.facet.is_ordered() { on_line } else { 0 },
        series: focus.evaluation.ranked(focus.metric).into_iter().filter_map(series).collect(),
    };
    plots::bins(canvas, &plot)
}

/// One system in the chart of speed against accuracy.
struct SpeedPoint {
    place: usize,
    log_speed: f64,
    score: f64,
    cell: Cell,
}

/// Speed runs along a logarithmic axis. Only the systems that were timed alike are shown.
fn speed(canvas: &mut Canvas<'_>, focus: Focus<'_>) -> Option<f64> {
    let alike = timed_alike(focus.evaluation).into_iter().next()?;
    let points = alike.into_iter().filter_map(|judged| {
        let place = focus.place(judged.name())?;
        let cell = focus.measure_cell(judged);
        Some(SpeedPoint { place, log_speed: judged.system.words_per_second?.log10(), score: cell.value?, cell })
    });
    let points: Vec<_> = points.collect();
    let slowest = points.iter().map(|point| point.log_speed).reduce(f64::min)?.floor();
    let fastest = points.iter().map(|point| point.log_speed).fold(slowest + 1.0, f64::max).ceil();
    let top = canvas.legend(points.iter().map(|point| (point.place, focus.evaluation.systems[point.place].name())));
    let bottom = top + 240.0;
    let across = Axis { low: slowest, high: fastest, step: 1.0, low_pixel: 66.0, high_pixel: WIDTH - 40.0 };
    let up = Axis::new(points.iter().map(|point| point.score), [bottom, top]);
    canvas.horizontal_grid(&up, 46.0);
    for power in slowest as i32..=fastest as i32 {
        let x = across.at(f64::from(power));
        canvas.rule((x, top), (x, bottom));
        canvas.text(
            (x, bottom + 14.0),
            "middle",
            true,
            &if (0..7).contains(&power) { grouped(10_usize.pow(power as u32)) } else { format!("1e{power}") },
        );
    }
    // The steps join the systems that no other beats on both.
    let front =
        recommend(focus.evaluation, focus.measure).map(|recommendation| recommendation.front).unwrap_or_default();
    let on_front = |name: &String| points.iter().find(|point| focus.evaluation.systems[point.place].name() == name);
    let corners: Vec<(f64, f64)> =
        front.iter().filter_map(on_front).map(|point| (across.at(point.log_speed), up.at(point.score))).collect();
    for pair in corners.windows(2) {
        let bend = (pair[0].0, pair[1].1);
        canvas.baseline(pair[0], bend);
        canvas.baseline(bend, pair[1]);
    }
    for point in &points {
        let name = focus.evaluation.systems[point.place].name();
        canvas.mark(point.place, (across.at(point.log_speed), up.at(point.score)), name, &point.cell);
    }
    Some(bottom + 24.0)
}
