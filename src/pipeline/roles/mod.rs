//! Puts the role labeller to work: on a file, on every tree of one sentence, or on a whole comparison.

pub mod bulk;
pub mod card;
pub mod file;
pub mod plan;
pub mod sentence;

use parselens_core::corpus::Trust;
use parselens_core::corpus::language::is_english;
use parselens_core::eval::Comparison;
use parselens_core::eval::judge::members::Basis;
use parselens_core::eval::roles::study::Study;
use parselens_core::eval::roles::study::report::StudyReport;

pub const DEFAULT_MODEL: &str = "compact";
pub const NOT_ENGLISH: &str =
    "This text does not look like English. The model knows only English, so its roles here mean little.";

/// Against gold roles the best roles are wanted. Agreement is about what the trees themselves say.
pub fn usual_trust(comparison: &Comparison) -> Trust {
    let has_gold_roles = comparison.members().iter().any(|member| member.is_gold && member.basis() == Basis::Roles);
    if has_gold_roles { Trust::Doubt } else { Trust::Follow }
}

/// The report, with the cautions that only the model can give.
pub fn report(study: &Study) -> StudyReport {
    let mut report = study.report();
    if report.model.is_some() && !is_english(study.evaluation.gold()) {
        report.notes.insert(0, NOT_ENGLISH.to_owned());
    }
    report
}
