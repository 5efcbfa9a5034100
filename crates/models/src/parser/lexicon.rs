//! The lemmas that are real words, among which a parser chooses.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::{Result, bail};

pub const LEXICON_FILE: &str = "lemmas.txt.zst";

#[derive(Clone, Default)]
struct Class {
    lemmas: HashSet<Box<str>>,
    /// By form.
    irregular: HashMap<Box<str>, Vec<Box<str>>>,
}

/// By UPOS, and all in lower case. In its text, a line has a UPOS, a lemma and any irregular forms, with tabs between.
#[derive(Clone, Default)]
pub struct Lexicon(HashMap<Box<str>, Class>);

impl Lexicon {
    /// Adds the lines of a file.
    pub fn read(&mut self, file: &str, text: &str) -> Result<()> {
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
            let mut cells = line.split('\t');
            let (Some(upos), Some(lemma)) = (cells.next(), cells.next()) else {
                bail!("{file}:{number}: a line needs a UPOS, a tab and a lemma");
            };
            self.add(upos, lemma, cells);
        }
        Ok(())
    }

    pub fn add<'a>(&mut self, upos: &str, lemma: &str, irregular: impl IntoIterator<Item = &'a str>) {
        let lemma: Box<str> = lemma.to_lowercase().into();
        let class = self.0.entry(upos.into()).or_default();
        for form in irregular {
            class.irregular.entry(form.to_lowercase().into()).or_default().push(lemma.clone());
        }
        class.lemmas.insert(lemma);
    }

    pub fn text(&self) -> String {
        let mut lines = BTreeMap::<(&str, &str), BTreeSet<&str>>::new();
        for (upos, class) in &self.0 {
            lines.extend(class.lemmas.iter().map(|lemma| ((&**upos, &**lemma), BTreeSet::new())));
            for (form, lemmas) in &class.irregular {
                for lemma in lemmas {
                    lines.entry((upos, lemma)).or_default().insert(form);
                }
            }
        }
        let line =
            |((upos, lemma), forms)| [upos, lemma].into_iter().chain(forms).collect::<Vec<_>>().join("\t") + "\n";
        lines.into_iter().map(line).collect()
    }

    pub fn has(&self, upos: &str, lemma: &str) -> bool {
        self.0.get(upos).is_some_and(|class| class.lemmas.contains(lemma.to_lowercase().as_str()))
    }

    pub fn lemmas_of_irregular(&self, upos: &str, form: &str) -> &[Box<str>] {
        let listed = self.0.get(upos).and_then(|class| class.irregular.get(form.to_lowercase().as_str()));
        listed.map_or(&[], Vec::as_slice)
    }
}
