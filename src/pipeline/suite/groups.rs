//! Groups of treebanks, from a text with a treebank and its group on each line.

use crate::pipeline::names::checked;
use parselens_core::corpus::{Code, Refusal, Warning, excerpt, listed};
use parselens_core::eval::suite::Groups;

const MOST_GROUPS: usize = 200;
const ADVICE: &str = "Give a treebank's name on each line, then a tab, a comma or a space, and then its group.";

/// A treebank may be in several groups. Lines for others than `treebanks` are passed over with a warning, unless
/// all are.
pub fn read_groups(file: &str, text: &str, treebanks: &[&str]) -> Result<(Groups, Option<Warning>), Refusal> {
    let mut groups = Groups::new();
    let mut unknown = Vec::new();
    for (number, line) in
        (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
    {
        let refuse = |cause: String| Refusal::new(file, number, cause, ADVICE).quoting(text);
        let (treebank, group) = ["\t", ",", ";", " "]
            .into_iter()
            .find_map(|separator| line.split_once(separator))
            .ok_or_else(|| refuse("this line has only one column".to_owned()))?;
        let name = treebank.trim();
        let Some(&treebank) = treebanks.iter().find(|known| **known == name) else {
            if !name.eq_ignore_ascii_case("treebank") {
                unknown.push((number, name));
            }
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
        Some(&(number, name)) if groups.is_empty() => {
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
