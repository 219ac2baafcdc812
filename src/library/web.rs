//! Topic text from other sites: a wiki's search, and a list of pages. Every answer is kept.

use std::io::Read;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use ureq::http::Response;

use crate::archive::Archive;
use crate::files::{download, fingerprint};
use crate::formats::document;
use crate::formats::document::stream;
use crate::pipeline::fusion::TopicSettings;

/// Between one answer and the next request.
const PAUSE: Duration = Duration::from_millis(350);
const TRIES: u32 = 4;
/// A site that asks for a longer wait is left alone for the rest of the run.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// MediaWiki's limits, on a search and on the extracts in one answer.
const QUERY_LETTERS: usize = 300;
const EXTRACTS: usize = 20;
const MAX_BYTES: u64 = 32 << 20;

/// One run's dealings with other sites. They are asked one thing at a time.
#[derive(Default)]
pub struct Web(Mutex<State>);

#[derive(Default)]
struct State {
    last: Option<Instant>,
    /// Being offline is found out once.
    failed: Vec<String>,
}

/// Is told an address, and why nothing more is asked of it.
pub type Complaint<'a> = &'a dyn Fn(&str, anyhow::Error);

impl Web {
    /// The opening sections of the articles that the wiki finds. None if it cannot be asked.
    pub fn search(
        &self,
        archive: &Archive,
        settings: &TopicSettings,
        query: &str,
        complain: Complaint,
    ) -> Result<Option<Vec<String>>> {
        let Some(wiki) = settings.wiki.as_ref().filter(|_| settings.results > 0) else {
            return Ok(None);
        };
        let question = [wiki, query, &settings.results.to_string()];
        self.answer(archive, &question, complain, |state| search(state, wiki, settings, query))
    }

    /// The text of the pages that can be had.
    pub fn pages(
        &self,
        archive: &Archive,
        settings: &TopicSettings,
        complain: Complaint,
    ) -> Result<Vec<String>> {
        let page = |url: &String| {
            self.answer(archive, &[url], complain, |state| page(state, url, settings))
        };
        Ok(settings
            .urls
            .iter()
            .map(page)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .flatten()
            .collect())
    }

    /// A `question` starts with the address that it is put to.
    fn answer(
        &self,
        archive: &Archive,
        question: &[&str],
        complain: Complaint,
        ask: impl FnOnce(&mut State) -> Result<Vec<String>>,
    ) -> Result<Option<Vec<String>>> {
        let (key, state) =
            (fingerprint(question), &mut *self.0.lock().expect("asking does not panic"));
        let kept = archive.answer(&key)?;
        if kept.is_some() || state.failed.iter().any(|address| address == question[0]) {
            return Ok(kept);
        }
        match ask(state) {
            Ok(texts) => archive.keep_answer(&key, &texts).map(|()| Some(texts)),
            Err(cause) => {
                state.failed.push(question[0].into());
                complain(question[0], cause);
                Ok(None)
            }
        }
    }
}

impl State {
    /// Waits and tries again for as long as the site says that it is busy.
    fn get(
        &mut self,
        url: &str,
        parameters: &[(String, String)],
        contact: &str,
    ) -> Result<Response<Vec<u8>>> {
        for tried in 0..TRIES {
            std::thread::sleep(
                self.last.map_or(Duration::ZERO, |last| PAUSE.saturating_sub(last.elapsed())),
            );
            let (parts, body) = download::ask(url, parameters, contact)?.into_parts();
            let mut bytes = Vec::new();
            stream::Limited::new(body.into_reader(), MAX_BYTES).read_to_end(&mut bytes)?;
            self.last = Some(Instant::now());
            let header = |name| parts.headers.get(name).and_then(|value| value.to_str().ok());
            let is_busy = matches!(header("mediawiki-api-error"), Some("maxlag" | "ratelimited"));
            if !is_busy && ![429, 503].contains(&parts.status.as_u16()) {
                ensure!(parts.status.is_success(), "it answered {}", parts.status);
                return Ok(Response::from_parts(parts, bytes));
            }
            let wait = Duration::from_secs(
                header("retry-after")
                    .and_then(|seconds| seconds.parse().ok())
                    .unwrap_or(5 << tried),
            );
            ensure!(wait <= LONGEST_WAIT, "it asks for a wait of {} seconds", wait.as_secs());
            std::thread::sleep(wait);
        }
        bail!("it is too busy")
    }
}

fn search(
    state: &mut State,
    wiki: &str,
    settings: &TopicSettings,
    query: &str,
) -> Result<Vec<String>> {
    let (query, limit) =
        (format!("{query:.QUERY_LETTERS$}"), settings.results.min(EXTRACTS).to_string());
    let asked = [
        ("action", "query"),
        ("format", "json"),
        ("formatversion", "2"),
        ("maxlag", "5"),
        ("generator", "search"),
        ("gsrsearch", &query),
        ("gsrnamespace", "0"),
        ("gsrlimit", &limit),
        ("prop", "extracts"),
        ("exintro", "1"),
        ("explaintext", "1"),
        ("exlimit", &limit),
    ];
    let (asked, mut going_on, mut found) =
        (asked.map(|(name, value)| (name.to_owned(), value.to_owned())), Vec::new(), Vec::new());
    // Each answer brings at least one more extract, or the site is going round in circles.
    for _ in 0..=settings.results {
        let body =
            state.get(wiki, &[&asked[..], &going_on].concat(), &settings.contact)?.into_body();
        let answer: Value = serde_json::from_slice(&body).context("it is not a MediaWiki API")?;
        match answer["error"]["code"].as_str() {
            // One line may be bad syntax to the search, and the next may not.
            Some(code)
                if code.contains("search")
                    && !code.contains("disabled")
                    && !code.contains("backend") =>
            {
                break;
            }
            Some(code) => {
                bail!("it answered \"{}\"", answer["error"]["info"].as_str().unwrap_or(code))
            }
            None => ensure!(
                !answer["warnings"].to_string().contains("\\\"prop\\\""),
                "it lacks the TextExtracts extension"
            ),
        }
        let pages = answer["query"]["pages"].as_array().into_iter().flatten();
        found.extend(pages.filter_map(|page| {
            Some((page["index"].as_u64(), page["extract"].as_str()?.to_owned()))
        }));
        let Some(more) = answer["continue"].as_object().filter(|_| found.len() < settings.results)
        else {
            break;
        };
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        going_on = more.iter().map(|(name, value)| (name.clone(), text(value))).collect();
    }
    found.sort();
    Ok(found.into_iter().take(settings.results).map(|(_, text)| text).collect())
}

fn page(state: &mut State, url: &str, settings: &TopicSettings) -> Result<Vec<String>> {
    let answer = state.get(url, &[], &settings.contact)?;
    let kind = answer
        .headers()
        .get("content-type")
        .and_then(|kind| kind.to_str().ok())
        .unwrap_or_default();
    let kinds = [
        ("html", ".html"),
        ("pdf", ".pdf"),
        ("wordprocessingml", ".docx"),
        ("presentationml", ".pptx"),
        ("text/plain", ".txt"),
    ];
    let (_, suffix) = kinds
        .into_iter()
        .find(|(name, _)| kind.contains(name))
        .with_context(|| format!("it is not text, but \"{kind}\""))?;
    let file = tempfile::Builder::new().suffix(suffix).tempfile()?;
    std::fs::write(&file, answer.body())?;
    document::read(file.path())?.map(|one| Ok(one?.text)).collect()
}
