//! Texts that are parsed while their request waits: for the API, for the playground, and in an upload.

use std::ops::ControlFlow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::app::activity::Purpose;
use crate::app::catalogue::Named;
use crate::app::gate::Client;
use crate::app::lesson::Copied;
use crate::app::links::{LinkContent, MOST_SENTENCES, check_playable};
use crate::app::workers::{READING_DEADLINES, within};
use crate::app::{App, Error, Result};
use crate::pipeline::language::Languages;
use crate::pipeline::parse::card::usual_model;
use crate::pipeline::parse::document::Draft;
use crate::pipeline::parse::document::{DocumentSentence, Labelling};
use crate::pipeline::parse::{Batch, ParseFrom, Parsing};
use crate::pipeline::{FileChoices, names};
use parselens_core::corpus::SplitSentence;
use parselens_core::corpus::{ParsedSentence, Refusal, RefusalKind, Trust, Warning};
use parselens_core::formats::{InputFile, MIB};
use parselens_models::parser::Parser;
use parselens_models::srl::Model;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ParseRequest {
    /// Under `from=words`, a treebank.
    #[schema(example = "The heron caught a fish.")]
    pub text: String,
    pub from: Option<ParseFrom>,
    /// One of the server's parsers; its first unless given.
    pub parser: Option<String>,
    /// One of the server's role models. Unless given, `large` for the parser `large`, `compact` for any other
    /// English one, and otherwise none.
    pub model: Option<String>,
    pub trust: Option<Trust>,
    /// Lets an English parser read text that is not English.
    pub any_language: Option<bool>,
}

#[derive(Default, Serialize, ToSchema)]
pub struct Parsed {
    pub parser: String,
    /// `null` where no roles were labelled.
    pub model: Option<String>,
    pub conllu: String,
    pub sentences: Vec<DocumentSentence>,
    pub warnings: Vec<Warning>,
}

/// Words times predicates, for the roles of one turn. It takes a fraction of a second.
const ROLE_WORK: usize = 3_000;

#[derive(Clone)]
struct RoleChoices {
    model: Option<Arc<Model>>,
    trust: Trust,
    longest: usize,
}

impl RoleChoices {
    fn labelling(&self) -> Option<Labelling<'_>> {
        self.model.as_deref().map(|model| Labelling { model, trust: self.trust, longest: self.longest })
    }
}

impl App {
    async fn parsing(&self, parser: Arc<Parser>, file: InputFile, from: ParseFrom) -> Result<Parsing> {
        let limits = self.limits;
        self.compute(move || Ok(Parsing::of_file(parser, file, from, &FileChoices::default(), &limits)?)).await
    }

    /// Its roles take as many turns as they need.
    async fn describe(&self, batch: &Arc<Batch>, roles: &RoleChoices) -> Result<Vec<DocumentSentence>> {
        let mut draft: Option<Draft> = None;
        while draft.as_ref().is_none_or(|draft| !draft.is_finished()) {
            let batch = Arc::clone(batch);
            let roles = roles.clone();
            let work = move || match (draft, roles.labelling()) {
                (Some(mut draft), Some(labelling)) => draft.label_more(&batch, labelling, ROLE_WORK).map(|()| draft),
                (_, labelling) => Draft::new(&batch, labelling),
            };
            draft = Some(self.parse_queue.take_turn(work).await?);
        }
        Ok(draft.map(|draft| draft.sentences).unwrap_or_default())
    }

    async fn parse_whole(&self, mut parsing: Parsing, roles: RoleChoices, mut parsed: Parsed) -> Result<Parsed> {
        loop {
            let finished = self.parse_queue.next_batch(parsing).await?;
            let Some(batch) = finished.gathered.map(Arc::new) else { return Ok(parsed) };
            parsing = finished.rest;
            parsed.conllu.push_str(&batch.conllu());
            parsed.sentences.extend(self.describe(&batch, &roles).await?);
            parsed.warnings.extend(roles.labelling().iter().flat_map(|labelling| labelling.warnings(&batch)));
            parsed.warnings.extend_from_slice(&batch.warnings);
        }
    }

    /// Sentences of a playground, whose language was accepted when it was made.
    pub(in crate::app) async fn parse_again(
        &self,
        parser: &str,
        sentences: Vec<SplitSentence>,
    ) -> Result<Vec<ParsedSentence>> {
        let _place = self.parse_queue.admit()?;
        let parser = self.parsers.load(Some(parser)).await?.model;
        let parsing = Parsing::of_sentences(parser, "your text", sentences).allowing(Languages::Any);
        let finished = within(Client::current().deadline, self.parse_queue.next_batch(parsing)).await??;
        Ok(finished.gathered.map(|batch| batch.sentences).unwrap_or_default())
    }

    pub async fn parse(&self, request: ParseRequest) -> Result<Parsed> {
        let _place = self.parse_queue.admit()?;
        let Named { name, model: parser } = self.parsers.load(request.parser.as_deref()).await?;
        let model_name = request.model.or_else(|| parser.is_english.then(|| usual_model(name).to_owned()));
        let model = match &model_name {
            Some(name) => Some(self.role_models.load(Some(name)).await?.model),
            None => None,
        };
        let parsed = Parsed { parser: name.to_owned(), model: model_name, ..Parsed::default() };
        let roles = RoleChoices { model, trust: request.trust.unwrap_or_default(), longest: self.limits.role_words };
        let parsing = self
            .parsing(parser, InputFile::new("text", request.text), request.from.unwrap_or_default())
            .await?
            .allowing(Languages::new(request.any_language == Some(true)));
        within(Client::current().deadline, self.parse_whole(parsing, roles, parsed)).await?
    }

    /// A playground for each sentence of a typed text, starting from the parser's trees.
    pub async fn parse_lesson(
        &self,
        text: &str,
        from: ParseFrom,
        parser: Option<&str>,
        languages: Languages,
    ) -> Result<LinkContent> {
        let _place = self.parse_queue.admit()?;
        let Named { name, model: parser } = self.parsers.load(parser).await?;
        let parsing = self.parsing(parser, InputFile::new("your text", text), from).await?.allowing(languages);
        let add = |all: &mut Vec<ParsedSentence>, batch: Batch| {
            all.extend(batch.sentences);
            Ok(if all.len() > MOST_SENTENCES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        };
        let work = self.parse_queue.parse(parsing, Vec::new(), add);
        let finished = within(Client::current().deadline, work).await??;
        let parsed = finished.gathered;
        if parsed.len() > MOST_SENTENCES {
            let why = format!(
                "the playground takes up to {MOST_SENTENCES} sentences; save a longer text as a .txt file, and upload that"
            );
            return Err(Error::TooLarge(why));
        }
        parsed.iter().try_for_each(|sentence| check_playable(sentence.parse.words.len()))?;
        Ok(LinkContent {
            purpose: Purpose::Playground,
            sentences: parsed.into_iter().map(|sentence| Copied::parsed(name, sentence)).collect(),
        })
    }

    /// An uploaded text as a file of trees, named after the text.
    pub(in crate::app) async fn parse_upload(
        &self,
        text: InputFile,
        parser: Option<&str>,
        languages: Languages,
    ) -> Result<InputFile> {
        let _place = self.parse_queue.admit()?;
        let limit = self.limits.text_bytes;
        let measure = move || Ok((text.unpacked_size(limit), text));
        let (size, text) = self.compute(measure).await?;
        if size > limit {
            let cause = format!("the text is larger than {} MiB", limit / MIB);
            let advice = "Run `parselens parse` on it and upload the result, or raise --max-text-mib.";
            return Err(Refusal::new(&text.name, 1, cause, advice).of_kind(RefusalKind::TooLarge).into());
        }
        let name = format!("{}.conllu", names::stem(&text.name));
        let parser = self.parsers.load(parser).await?.model;
        let add = |conllu: &mut String, batch: Batch| {
            conllu.push_str(&batch.conllu());
            Ok(ControlFlow::Continue(()))
        };
        let parsing = self.parsing(parser, text, ParseFrom::Text).await?.allowing(languages).without_phrases();
        let deadline = Client::current().deadline.map(|usual| usual * READING_DEADLINES);
        let finished = within(deadline, self.parse_queue.parse(parsing, String::new(), add)).await??;
        Ok(InputFile::new(&name, finished.gathered))
    }
}
