//! A search as an address: read from one, and changed into links. The pages and the API share it.

use std::str::FromStr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use clap::ValueEnum;

use super::failure::Failure;
use crate::search::{Filters, Request, Sort};
use crate::text::Language;

/// The parameters that narrow a search.
pub const FILTERS: [&str; 7] =
    ["from", "to", "decade", "speaker", "collection", "language", "recording"];
/// Those that decide what a hit is.
pub const MATCHING: [&str; 4] = ["q", "possible", "meaning", "related"];
/// Those of them that stay as they are from one search to the next.
pub const SWITCHES: [&str; 3] = ["possible", "meaning", "related"];
const MOST_PARAMETERS: usize = 50;

#[derive(Clone, Default)]
pub struct Asked(Vec<(String, String)>);

impl<S: Sync> FromRequestParts<S> for Asked {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Self::Rejection> {
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or("").as_bytes());
        // A form sends its empty boxes too.
        Ok(Self(pairs.into_owned().filter(|(_, value)| !value.trim().is_empty()).collect()))
    }
}

impl Asked {
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.pairs().filter(move |pair| pair.0 == name).map(|pair| pair.1)
    }

    pub fn get(&self, name: &str) -> &str {
        self.all(name).last().unwrap_or("")
    }

    pub fn has(&self, name: &str, value: &str) -> bool {
        self.all(name).any(|given| alike(given, value))
    }

    fn parsed<T: FromStr>(&self, name: &str, expected: &str) -> Result<Vec<T>, Failure> {
        let refused = |_| Failure::Refused(format!("\"{name}\" must be {expected}"));
        self.all(name).map(|value| value.trim().parse().map_err(refused)).collect()
    }

    pub fn number(&self, name: &str) -> Result<Option<usize>, Failure> {
        Ok(self.parsed(name, "a whole number")?.pop())
    }

    /// All but the slice, which pages and the API ask for differently.
    pub fn request(&self) -> Result<Request, Failure> {
        if self.0.len() > MOST_PARAMETERS {
            let limit = format!("a search may have at most {MOST_PARAMETERS} parameters");
            return Err(Failure::Refused(limit));
        }
        let usual = Request::new(self.get("q"));
        let years = |name| self.parsed::<i16>(name, "a year, such as 1950");
        let names = |name| self.all(name).map(String::from).collect();
        let switch = |name| self.parsed::<bool>(name, "true or false");
        let sort = self.all("sort").last().map(|sort| Sort::from_str(sort, true)).transpose();
        let orders = |_| Failure::Refused("\"sort\" must be relevance, oldest or newest".into());
        Ok(Request {
            filters: Filters {
                from: years("from")?.pop(),
                to: years("to")?.pop(),
                decades: years("decade")?,
                speakers: names("speaker"),
                collections: names("collection"),
                languages: self
                    .all("language")
                    .flat_map(Language::usual_names)
                    .map(String::from)
                    .collect(),
                recording: self.all("recording").last().map(String::from),
            },
            sort: sort.map_err(orders)?.unwrap_or(usual.sort),
            possible: switch("possible")?.pop().unwrap_or(usual.possible),
            related: switch("related")?.pop().unwrap_or(usual.related),
            meaning: switch("meaning")?.pop().unwrap_or(usual.meaning),
            ..usual
        })
    }

    /// Like every change, it goes back to the first page.
    pub fn without(&self, names: &[&str]) -> Self {
        let is_kept = |name: &str| name != "page" && !names.contains(&name);
        Self(self.0.iter().filter(|(name, _)| is_kept(name)).cloned().collect())
    }

    pub fn only(&self, names: &[&str]) -> Self {
        Self(self.0.iter().filter(|(name, _)| names.contains(&name.as_str())).cloned().collect())
    }

    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let mut changed = self.without(&[name]);
        changed.0.push((name.into(), value.to_string()));
        changed
    }

    pub fn exactly(&self) -> Self {
        self.without(&SWITCHES).with("possible", false).with("meaning", false)
    }

    /// With one more value of a filter, or without it if it is there.
    pub fn toggled(&self, name: &str, value: &str) -> Self {
        let mut changed = self.without(&[]);
        changed.0.retain(|pair| pair.0 != name || !alike(&pair.1, value));
        changed.0.extend((!self.has(name, value)).then(|| (name.into(), value.into())));
        changed
    }

    /// With its question mark.
    pub fn query(&self) -> String {
        form_urlencoded::Serializer::for_suffix(String::from("?"), 1).extend_pairs(&self.0).finish()
    }

    pub fn link(&self) -> String {
        format!("/search{}", self.query())
    }
}

fn alike(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}
