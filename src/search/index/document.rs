//! What the index holds of a recording.
//!
//! A recording is one document, and a position counts tokens from its start, so that a phrase does
//! not notice where a passage ends. The passages' lengths are stored to tell which one a position is in.
//! A passage in another language than its recording's is a guest, and is stopped and stemmed by its own rules.
//! One that is too short to tell is stemmed by those of each language that is spoken.

use std::collections::BTreeSet;

use tantivy::TantivyDocument;
use tantivy::schema::{
    Field, INDEXED, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::phonetic::Phonetic;
use crate::archive::{Passage, Recording};
use crate::formats::document::Paged;
use crate::search::retrieve::voices::Voices;
use crate::text::{Language, normalise};
use crate::transcript::Word;

pub const TOKENIZER: &str = "placed";
/// The parts of a catalogue entry that are searched. Each has its own stretch of positions.
pub const CATALOGUE: [&str; 6] =
    ["title", "speaker", "collection", "description", "identifier", "date"];
pub const CATALOGUE_STRETCH: u32 = 1 << 16;
/// Begins a term for a word that is said as part of a number.
pub const NUMBER_PART: char = '#';
/// Longer tokens are not words, and Tantivy has a limit.
const LONGEST_TOKEN: usize = 200;

/// Two views of the same text.
#[derive(Clone, Copy)]
pub struct Text<T> {
    /// Every token.
    pub exact: T,
    /// Stopped and stemmed.
    pub terms: T,
}

#[derive(Clone, Copy)]
pub struct Fields {
    pub recording: Field,
    pub transcript: Field,
    pub paper: Field,
    pub digest: Field,
    pub lengths: Field,
    /// Its own, and then those of its guests.
    pub language: Field,
    pub voices: Field,
    pub said: Text<Field>,
    pub heard: Phonetic<Field>,
    pub catalogue: Text<Field>,
    pub papers: Text<Field>,
}

impl Fields {
    pub fn new() -> (Self, Schema) {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(TOKENIZER)
            .set_fieldnorms(false)
            .set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let mut schema = Schema::builder();
        let recording = schema.add_i64_field("recording", INDEXED);
        let transcript = schema.add_i64_field("transcript", STORED);
        let paper = schema.add_i64_field("paper", STORED);
        let digest = schema.add_text_field("digest", STORED);
        let lengths = schema.add_bytes_field("lengths", STORED);
        let language = schema.add_text_field("language", STORED);
        let voices = schema.add_bytes_field("voices", STORED);
        let mut text = |name| {
            schema
                .add_text_field(name, TextOptions::default().set_indexing_options(indexing.clone()))
        };
        let fields = Self {
            recording,
            transcript,
            paper,
            digest,
            lengths,
            language,
            voices,
            said: Text { exact: text("exact"), terms: text("terms") },
            heard: Phonetic {
                alternatives: text("alternatives"),
                sounds: text("sounds"),
                grams: text("grams"),
            },
            catalogue: Text { exact: text("catalogue_exact"), terms: text("catalogue_terms") },
            papers: Text { exact: text("paper_exact"), terms: text("paper_terms") },
        };
        (fields, schema.build())
    }

    /// Slides or a paper, with its lines in the place of passages.
    pub fn paper(&self, [owner, key]: [i64; 2], content: &Paged) -> TantivyDocument {
        let (mut text, mut lengths, mut start) = (Text::new(), Vec::new(), 0);
        let language = content.language().treated_as();
        for (_, line) in content.lines() {
            let tokens = language.normalised(line);
            text.add(start, tokens.iter().map(String::as_str), Rules::of(&language));
            lengths.extend((tokens.len() as u32).to_le_bytes());
            start += tokens.len() as u32;
        }
        let mut document = self.begun(owner, &lengths, language);
        document.add_i64(self.paper, key);
        document.add_text(self.papers.exact, text.exact.text);
        document.add_text(self.papers.terms, text.terms.text);
        document
    }

    fn begun(&self, key: i64, lengths: &[u8], language: Language) -> TantivyDocument {
        let mut document = TantivyDocument::new();
        document.add_i64(self.recording, key);
        document.add_bytes(self.lengths, lengths);
        document.add_text(self.language, language.tag());
        document
    }

    pub fn document(
        &self,
        key: i64,
        recording: &Recording,
        passages: &[Passage],
    ) -> TantivyDocument {
        let (mut said, mut lengths, mut start) = (Text::new(), Vec::new(), 0);
        let language = recording.language().treated_as();
        let mut heard = Phonetic::<Placed>::default();
        let with_rules =
            |own: Option<Language>| own.filter(|own| Language::WITH_RULES.contains(own));
        let own = Vec::from_iter(recording.languages_of(passages).into_iter().map(with_rules));
        let guests: BTreeSet<_> = own.iter().flatten().filter(|&&own| own != language).collect();
        let spoken = Vec::from_iter(guests.iter().copied().copied().chain([language]));
        for (at, passage) in passages.iter().enumerate() {
            let tokens = tokens_of(&passage.words, language);
            let texts = tokens.iter().map(|token| token.text.as_str());
            let likeliest = own[at].unwrap_or(language);
            let is_sure =
                guests.is_empty() || recording.language().shown_by(&passage.text()).is_some();
            let stemmed_as = if is_sure { &[likeliest] } else { &spoken[..] };
            said.add(start, texts, Rules { host: language, stemmed_as, written_in: likeliest });
            heard.add(start, &passage.words, &tokens, language);
            // An empty position keeps a phrase from matching across what is hidden.
            let next = passages.get(at + 1).and_then(|next| next.words.first());
            let is_cut =
                passage.words.last().zip(next).is_some_and(|(a, b)| recording.hides_between(a, b));
            let length = tokens.len() as u32 + u32::from(is_cut);
            lengths.extend(length.to_le_bytes());
            start += length;
        }
        let mut catalogue = Text::new();
        let cells = catalogue_cells(recording);
        // An entry is often in English whatever was spoken, and its "the" should find nothing.
        let written_in = match language {
            Language::ENGLISH => language,
            _ => Language::of_text(&cells.join(" ")).unwrap_or_default(),
        };
        for (part, cell) in (0..).zip(cells) {
            let tokens = language.normalised(cell);
            let fitting = tokens.iter().take(CATALOGUE_STRETCH as usize / 2);
            catalogue.add(
                part * CATALOGUE_STRETCH,
                fitting.map(String::as_str),
                Rules { written_in, ..Rules::of(&language) },
            );
        }
        let (mut document, transcript) =
            (self.begun(key, &lengths, language), recording.transcript_key());
        document.add_i64(self.transcript, transcript);
        guests.into_iter().for_each(|guest| document.add_text(self.language, guest.tag()));
        document.add_text(
            self.digest,
            format!("{}/{transcript}/{language}/{:x}", recording.id, crc32fast::hash(&lengths)),
        );
        if let Some(voices) = Voices::of(passages) {
            document
                .add_bytes(self.voices, &serde_json::to_vec(&voices).expect("it is plain data"));
        }
        document.add_text(self.heard.alternatives, heard.alternatives.text);
        document.add_text(self.heard.sounds, heard.sounds.text);
        document.add_text(self.heard.grams, heard.grams.text);
        for (fields, text) in [(self.said, said), (self.catalogue, catalogue)] {
            document.add_text(fields.exact, text.exact.text);
            document.add_text(fields.terms, text.terms.text);
        }
        document
    }
}

pub fn tokens_of(words: &[Word], language: Language) -> Vec<normalise::Token> {
    language.normalise(words.iter().map(|word| word.text.as_str()))
}

/// The term for a token in a guest passage. It names its language, as stems of two may be spelt alike.
pub fn guest_term(guest: Language, token: &str) -> Option<String> {
    let respelt = <[String; 1]>::try_from(guest.normalised(token)).ok();
    let term = guest.term(respelt.as_ref().map_or(token, |[token]| token))?;
    Some(format!("{guest}:{term}"))
}

fn catalogue_cells(recording: &Recording) -> [&str; CATALOGUE.len()] {
    let about = &recording.description;
    [
        recording.released_title(),
        &about.speaker,
        &about.collection,
        &about.description,
        &about.identifier,
        &about.date,
    ]
}

impl Text<Placed> {
    fn new() -> Self {
        Self { exact: Placed::default(), terms: Placed::default() }
    }

    fn add<'a>(&mut self, start: u32, tokens: impl Iterator<Item = &'a str>, rules: Rules) {
        let Rules { host, stemmed_as, written_in } = rules;
        let has_numbers = host == Language::ENGLISH && stemmed_as.contains(&host);
        let mut before = "";
        for (at, token) in (start..).zip(tokens) {
            self.exact.put(at, token);
            for &language in stemmed_as {
                let term = if language == host {
                    host.term(token)
                } else {
                    guest_term(language, token).map(Into::into)
                };
                let is_foreign_stop_word = written_in != language && written_in.is_stop_word(token);
                term.filter(|_| !is_foreign_stop_word).inspect(|term| self.terms.put(at, term));
            }
            if !has_numbers {
                continue;
            }
            if let Some(day) = normalise::day_of_month(before, token) {
                self.exact.put(at, &day);
                self.terms.put(at, &day);
            }
            for part in normalise::number_parts(token) {
                self.terms.put(at, &format!("{NUMBER_PART}{part}"));
            }
            before = token;
        }
    }
}

/// How a text's tokens become terms.
struct Rules<'a> {
    /// The language of its document.
    host: Language,
    stemmed_as: &'a [Language],
    /// Its stop words have no terms in any language.
    written_in: Language,
}

impl<'a> Rules<'a> {
    fn of(language: &'a Language) -> Self {
        Self { host: *language, stemmed_as: std::slice::from_ref(language), written_in: *language }
    }
}

/// Terms with their positions, as text: a space ends a term, and a line break moves on one position.
#[derive(Default)]
pub struct Placed {
    text: String,
    position: u32,
}

impl Placed {
    /// Positions must not go back.
    pub fn put(&mut self, position: u32, term: &str) {
        if term.len() <= LONGEST_TOKEN {
            self.text.extend((self.position..position).map(|_| '\n'));
            self.text.extend([term, " "]);
            self.position = position;
        }
    }
}

/// Reads what [`Placed`] wrote.
#[derive(Clone)]
pub struct PlacedTokenizer;

pub struct PlacedTokens<'a> {
    rest: &'a str,
    token: Token,
}

impl Tokenizer for PlacedTokenizer {
    type TokenStream<'a> = PlacedTokens<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> PlacedTokens<'a> {
        PlacedTokens { rest: text, token: Token { position: 0, ..Token::default() } }
    }
}

impl TokenStream for PlacedTokens<'_> {
    fn advance(&mut self) -> bool {
        let Some(end) = self.rest.bytes().position(|byte| byte == b' ') else { return false };
        let moves = self.rest.bytes().take_while(|&byte| byte == b'\n').count();
        self.token.position += moves;
        self.token.text.clear();
        self.token.text.push_str(&self.rest[moves..end]);
        self.rest = &self.rest[end + 1..];
        true
    }

    fn token(&self) -> &Token {
        &self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.token
    }
}
