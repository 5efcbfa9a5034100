//! How the commands that score spans print their reports.

use std::path::PathBuf;

use anyhow::Result;

use super::Usage;
use super::{emit, json, tell};
use crate::cli::settings::named;
use parselens_core::corpus::Choice;
use parselens_core::render::answer::Answer;
use parselens_core::render::export::{self, printable};
use parselens_core::render::spans::SpanTable;
use parselens_core::render::table::Table;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
    Markdown,
    Latex,
}

#[derive(clap::Args)]
pub struct Output {
    /// [default: by the extension of --output, or else table]
    #[arg(long)]
    format: Option<Format>,
    /// Write the report to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print these tables in place of the usual ones, with commas between
    #[arg(long, value_delimiter = ',', value_name = "NAME", value_parser = named::<SpanTable>())]
    pub table: Vec<SpanTable>,
}

impl Output {
    pub fn print(
        &self,
        report: &impl serde::Serialize,
        signature: &str,
        answer: Option<Answer>,
        usual: &[SpanTable],
        table: impl Fn(SpanTable) -> Option<Table>,
    ) -> Result<()> {
        for kind in self.table.iter().filter(|&&kind| table(kind).is_none()) {
            tell(&format!("the table {} has nothing to show for these files", kind.name()));
        }
        let kinds: &[SpanTable] = if self.table.is_empty() { usual } else { &self.table };
        let tables = kinds.iter().filter_map(|&kind| table(kind));
        let each = |write: &dyn Fn(&Table) -> String| tables.map(|table| write(&table)).collect::<Vec<_>>().join("\n");
        let text = match (self.format()?, answer) {
            (Format::Json, _) => json(report)?,
            (Format::Csv, _) => each(&|table| export::csv(table, signature)),
            (Format::Markdown, _) => each(&|table| export::markdown(table, signature)),
            (Format::Latex, _) => each(&|table| export::latex(table, signature)),
            (Format::Table, None) => "Nothing to score.\n".to_owned(),
            (Format::Table, Some(Answer { headline, evidence, scope })) => {
                let headline = printable(&headline);
                let evidence = printable(&evidence);
                let scope = printable(&scope);
                let signature = printable(signature);
                format!("{headline}\n{evidence}\n\n{}\n{scope}\n{signature}\n", each(&export::text))
            }
        };
        emit(self.output.as_deref(), text)
    }
}

impl Output {
    fn format(&self) -> Result<Format, Usage> {
        super::format::chosen(self.format, self.output.as_deref())
    }
}
