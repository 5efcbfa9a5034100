//! The checks that let `parselens eval` and `parselens suite` fail a user's own CI.

use super::Usage;
use parselens_core::corpus::Choice;
use parselens_core::eval::stats::mcnemar::ALPHA;
use parselens_core::eval::{Analysed, Judged, Measure};
use parselens_core::render::table::p_text;

#[derive(clap::Args)]
#[command(next_help_heading = "Checks (exit status 3 when one fails)")]
pub struct Gates {
    /// Fail if a system scores below this, such as 88 (on --metric) or uas=92; the baseline of --fail-worse-than is exempt
    #[arg(long, value_name = "[METRIC=]PERCENT", value_parser = threshold)]
    fail_below: Vec<Threshold>,
    /// Fail if a system is significantly worse than this one on --metric (p < 0.05, without correction)
    #[arg(long, value_name = "BASELINE")]
    fail_worse_than: Option<String>,
}

#[derive(Clone, Copy)]
struct Threshold {
    /// `None` stands for `--metric`.
    metric: Option<Measure>,
    percent: f64,
}

fn threshold(text: &str) -> Result<Threshold, String> {
    let (metric, percent) = match text.split_once('=') {
        Some((metric, percent)) => (Some(metric), percent),
        None => (None, text),
    };
    let percent = match percent.parse::<f64>() {
        Ok(percent) if (0.0..=100.0).contains(&percent) => percent,
        _ => return Err("expected a percentage from 0 to 100".to_owned()),
    };
    let metric = metric.map(|metric| Measure::parse(&metric.to_lowercase())).transpose()?;
    Ok(Threshold { metric, percent })
}

/// Systems that can be checked, by their place among the names.
pub trait Scored {
    fn names(&self) -> Vec<&str>;

    /// As it is printed.
    fn percent(&self, system: usize, measure: Measure) -> Option<f64>;

    /// The test between two systems, and its p without any correction.
    fn tested(&self, system: usize, baseline: usize, measure: Measure) -> Option<(&'static str, f64)>;

    fn find(&self, name: &str) -> Result<usize, Usage> {
        let names = self.names();
        let unknown = || Usage(format!("no system is called '{name}'; they are {}", names.join(", ")));
        names.iter().position(|candidate| *candidate == name).ok_or_else(unknown)
    }
}

impl Scored for Analysed {
    fn names(&self) -> Vec<&str> {
        self.systems.iter().map(Judged::name).collect()
    }

    fn percent(&self, system: usize, measure: Measure) -> Option<f64> {
        self.score(&self.systems[system], measure)?.percent
    }

    fn tested(&self, system: usize, baseline: usize, measure: Measure) -> Option<(&'static str, f64)> {
        let (method, p) = self.test_pair(&self.systems[system], &self.systems[baseline], measure)?;
        Some((method.title(), p))
    }
}

impl Gates {
    /// A check that cannot be made, for want of labels or words, fails.
    pub fn failures(&self, scored: &impl Scored, metric: Measure) -> Result<Vec<String>, Usage> {
        let names = scored.names();
        let baseline = self.fail_worse_than.as_deref().map(|name| scored.find(name)).transpose()?;
        if baseline.is_some() && names.len() == 1 {
            return Err(Usage("--fail-worse-than needs a system besides the baseline".to_owned()));
        }
        let mut failures = Vec::new();
        for system in (0..names.len()).filter(|&system| Some(system) != baseline) {
            let mut fail = |metric: Measure, why: String| {
                failures.push(format!("failed: {}'s {} {why}", names[system], metric.title()))
            };
            for &Threshold { metric: named, percent: least } in &self.fail_below {
                let metric = named.unwrap_or(metric);
                match scored.percent(system, metric) {
                    Some(score) if score >= least => {}
                    Some(score) => fail(metric, format!("is {score:.2}, below {least}")),
                    None => fail(metric, "cannot be computed".to_owned()),
                }
            }
            let Some(baseline) = baseline else { continue };
            let name = names[baseline];
            match (
                scored.percent(system, metric),
                scored.percent(baseline, metric),
                scored.tested(system, baseline, metric),
            ) {
                (Some(score), Some(base), Some((test, p))) if score < base && p < ALPHA => {
                    fail(
                        metric,
                        format!("is {score:.2}, significantly below {name}'s {base:.2} (p {}, by {test})", p_text(p)),
                    );
                }
                (Some(_), Some(_), Some(_)) => {}
                _ => fail(metric, format!("cannot be compared with {name}'s")),
            }
        }
        Ok(failures)
    }
}
