//! Groups of treebanks, from a text with a treebank and its group on each line.

use crate::pipeline::names::checked;
use parselens_core::corpus::{Code, Refusal, Warning, excerpt, listed};
use parselens_core::eval::suite::Groups;

const MOST_GROUPS: usize = 200;
const ADVICE: &str = "Give a treebank's name on each line, then a tab, a comma or a space, and then its group.";

/// Without a tab, a comma or a semicolon, the group is all that follows the first space.
fn cells(line: &str) -> Option<Vec<String>> {
    let Some(separator) = [b'\t', b',', b';'].into_iter().find(|separator| line.as_bytes().contains(separator)) else {
        return line.split_once(' ').map(|(treebank, group)| vec![treebank.to_owned(), group.trim().to_owned()]);
    };
    let mut reader = csv::ReaderBuilder::new().delimiter(separator).has_headers(false).from_reader(line.as_bytes());
    Some(reader.records().next()?.ok()?.iter().map(|cell| cell.trim().to_owned()).collect())
}

/// A treebank may be in several groups. Lines for others than `treebanks` are passed over with a warning, unless
/// all are.
pub fn read_groups(file: &str, text: &str, treebanks: &[&str]) -> Result<(Groups, Option<Warning>), Refusal> {
    let mut groups = Groups::new();
    let mut unknown = Vec::new();
    let mut columns = [0, 1];
    for (number, line) in
        (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
    {
        let refuse = |cause: String| Refusal::new(file, number, cause, ADVICE).quoting(text);
        let cells = cells(line).ok_or_else(|| refuse("this line has only one column".to_owned()))?;
        let place = |heading: &str| cells.iter().position(|cell| cell.eq_ignore_ascii_case(heading));
        if let Some(treebank_column) = place("treebank").filter(|_| groups.is_empty()) {
            columns = [treebank_column, place("group").unwrap_or(usize::from(treebank_column == 0))];
            continue;
        }
        let [name, group] = columns.map(|column| cells.get(column).map_or("", String::as_str));
        let Some(&treebank) = treebanks.iter().find(|known| **known == name) else {
            unknown.push((number, name.to_owned()));
            continue;
        };
        let members =
            groups.entry(checked("group's name", group).map_err(|fault| refuse(fault.to_string()))?).or_default();
        if members.iter().all(|member| member != treebank) {
            members.push(treebank.to_owned());
        }
        if groups.len() > MOST_GROUPS {
            return Err(refuse(format!("with this line there are more than {MOST_GROUPS} groups")));
        }
    }
    match unknown.first() {
        Some(&(number, ref name)) if groups.is_empty() => {
            let cause = format!(
                "no line names a treebank of this suite; it has {}, and not '{}'",
                listed(treebanks),
                excerpt(name)
            );
            Err(Refusal::new(file, number, cause, ADVICE))
        }
        Some(&(number, _)) => {
            let names = listed(unknown.iter().map(|(_, name)| excerpt(name)));
            let message = format!("left out of the groups, as no treebank of this suite: {names}");
            Ok((groups, Some(Warning::new(Code::UnknownTreebank, file, number, message))))
        }
        None => Ok((groups, None)),
    }
}

/// As [`read_groups`] takes them.
pub fn write_groups(groups: &Groups) -> String {
    groups
        .iter()
        .flat_map(|(group, members)| members.iter().map(move |member| format!("{member}\t{group}\n")))
        .collect()
}
