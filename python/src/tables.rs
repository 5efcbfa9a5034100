//! Tables, and the answer above them, as plain data.

use parselens_core::corpus::Warning;
use parselens_core::render::answer::Answer;
use parselens_core::render::table::{Cell, Column, Table};
use serde_json::{Value, json};

fn cell(cell: &Cell) -> Value {
    let Cell { text, detail, value, is_best, is_significant, .. } = cell;
    json!({"text": text, "detail": detail, "value": value, "is_best": is_best, "is_significant": is_significant})
}

fn column(column: &Column) -> Value {
    json!({"name": column.csv_name, "title": column.full_title(), "is_text": column.is_text, "is_tested": column.is_tested})
}

pub fn table(table: &Table) -> Value {
    let columns: Vec<Value> = table.columns.iter().map(column).collect();
    let rows: Vec<Vec<Value>> = table.rows.iter().map(|row| row.iter().map(cell).collect()).collect();
    json!({"title": table.title, "note": table.note, "columns": columns, "rows": rows})
}

/// What is shown when a result is printed, or displayed in a notebook.
pub fn summary(answer: &Answer, tables: &[Table], signature: &str, warnings: &[Warning]) -> String {
    let summary = json!({
        "headline": answer.headline,
        "evidence": answer.evidence,
        "scope": answer.scope,
        "signature": signature,
        "tables": tables.iter().map(|full_table| table(&full_table.shown())).collect::<Vec<_>>(),
        "text": answer.printed(tables, signature),
        "warnings": warnings,
    });
    summary.to_string()
}
