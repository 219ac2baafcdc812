//! The starter library: public-domain speeches, from archives of pinned commits on GitHub.

use std::io;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use regex::Regex;

use super::{CorpusWriter, Listener, Summary};
use crate::archive::Archive;
use crate::files::download;
use crate::formats::document::stream::{self, Limited, MAX_BYTES};
use crate::formats::document::{Document, json_lines};
use crate::text::Language;
use crate::text::clean;

pub const GITHUB: &str = "https://github.com";
/// Nothing much earlier was recorded.
const FIRST_YEAR: u16 = 1890;

struct Collection {
    name: &'static str,
    credit: &'static str,
    repository: &'static str,
    commit: &'static str,
    /// Whether to take a file in `data/`, by its year and its name.
    wants: fn(u16, &str) -> bool,
    read: fn(&str, &str) -> Result<Document>,
}

const COLLECTIONS: [Collection; 2] = [
    Collection {
        name: "miller",
        credit: "US presidents' speeches from the Miller Center, University of Virginia, \
            collected by Karl Fogel (public domain)",
        repository: "kfogel/presidential-speeches",
        commit: "a4c8b38eeba49703f515a701db03e60417e042e6",
        wants: |year, _| year >= FIRST_YEAR,
        read: miller_speech,
    },
    Collection {
        name: "sotu",
        credit: "State of the Union addresses, collected by the stdlib authors (public domain, CC0)",
        repository: "stdlib-js/datasets-sotu",
        commit: "3fe128bad40ad366f8696b7ca25f825ca36869ef",
        // The other years' addresses are in the collection above, and would count twice.
        wants: |year, name| {
            let missing =
                matches!(year, 1934..=1940 | 1942 | 1945..=1960 | 1973 | 1981 | 2001 | 2021);
            missing && name.ends_with(".json")
        },
        read: |name, json| {
            let title = format!("State of the Union {}", &name[..4]);
            Ok(Document { title, ..json_lines::parse(json.as_bytes())? })
        },
    },
];

/// Adds the collections that this archive has not fetched yet, or all of them `again`.
pub fn fetch(archive: &Archive, mirror: &str, again: bool, listener: Listener) -> Result<Summary> {
    let mut shelver = CorpusWriter::new(archive, Some(Language::ENGLISH), listener);
    let mirror = mirror.trim_end_matches('/');
    for collection @ Collection { name, credit, repository, commit, .. } in &COLLECTIONS {
        if !again && archive.has_fetched(name, commit)? {
            shelver.note(name, &format!("fetched before: {credit}"));
            continue;
        }
        shelver.note(name, &format!("fetching {credit}"));
        let url = format!("{mirror}/{repository}/archive/{commit}.tar.gz");
        let speeches = match download::open(&url) {
            Ok(content) => collection.unpack(content),
            Err(refusal @ ureq::Error::StatusCode(_)) => Err(refusal.into()),
            Err(error) => {
                let advice = format!(
                    "cannot reach {mirror}. Hearken works without the starter library; run \
                     `hearken texts fetch` when online"
                );
                shelver.problem(name, anyhow::Error::from(error).context(advice));
                break;
            }
        };
        match speeches.with_context(|| format!("cannot fetch {url}")) {
            Ok(speeches) => {
                shelver.take(name, name, speeches.into_iter().map(Ok), None, None)?;
                shelver.store()?;
                archive.set_fetched(name, commit)?;
            }
            Err(error) => shelver.problem(name, error),
        }
    }
    shelver.finish()
}

impl Collection {
    /// All of its speeches, or none. Nothing is written to disk.
    fn unpack(&self, content: impl io::Read) -> Result<Vec<Document>> {
        let mut tar = tar::Archive::new(Limited::new(GzDecoder::new(content), MAX_BYTES));
        let mut speeches = Vec::new();
        for entry in tar.entries()? {
            let entry = entry?;
            let path = entry.path()?.to_string_lossy().into_owned();
            if let [_, "data", name] = path.split('/').collect::<Vec<_>>()[..]
                && let Some(year) = name.get(..4).and_then(|year| year.parse().ok())
                && (self.wants)(year, name)
            {
                let speech = stream::text(entry).and_then(|text| (self.read)(name, &text));
                let speech = speech.with_context(|| name.to_owned())?;
                speeches.push(Document { text: spoken(&speech.text), ..speech });
            }
        }
        // The checksum comes last.
        io::copy(&mut tar.into_inner(), &mut io::sink())?;
        ensure!(!speeches.is_empty(), "it holds none of the speeches");
        Ok(speeches)
    }
}

/// The name is like `1941-12-08-address-congress.txt`, and the first line names the president.
fn miller_speech(name: &str, text: &str) -> Result<Document> {
    let (date, words) = name.split_at_checked(10).context("its name has no date")?;
    let (president, speech) = text.split_once('\n').unwrap_or_default();
    let subject = words.trim_end_matches(".txt").replace('-', " ");
    Ok(Document {
        title: clean::line(&format!(
            "{}: {subject}",
            president.trim_start_matches("President:").trim()
        )),
        date: Some(date.into()),
        text: clean::paragraphs(&speech.replace("&nbsp;", " ")),
        ..Document::default()
    })
}

/// Without the transcribers' names for speakers, and their notes of applause.
fn spoken(text: &str) -> String {
    static UNSPOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let speaker = r"^(Q[.:]|The President[.:]|(M[rs]+\. )?[A-Z][A-Zc .]{2,30}[A-Z][.:]) ";
        let note = r" ?[(\[](?i-u:applause|laughter|inaudible)[^)\]\n]{0,30}[)\]]";
        Regex::new(&format!("(?m){speaker}|{note}")).expect("a valid pattern")
    });
    let text = UNSPOKEN.replace_all(text, "");
    let paragraphs = text.lines().map(str::trim).filter(|line| !line.is_empty());
    paragraphs.collect::<Vec<_>>().join("\n\n")
}
