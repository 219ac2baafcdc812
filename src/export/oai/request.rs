//! A harvester's arguments, checked by the protocol's rules.

use jiff::Timestamp;

use crate::archive::Harvest;

/// One of the protocol's error codes, and a sentence for people.
pub struct Error(pub &'static str, pub String);

fn bad_argument<T>(reason: String) -> Result<T, Error> {
    Err(Error("badArgument", reason))
}

pub const TOKEN: &str = "resumptionToken";

/// Each verb, the arguments that it needs, and those that it allows.
const VERBS: [(&str, &[&str], &[&str]); 6] = [
    ("Identify", &[], &[]),
    ("ListMetadataFormats", &[], &["identifier"]),
    ("ListSets", &[], &[TOKEN]),
    ("GetRecord", &["identifier", "metadataPrefix"], &[]),
    ("ListIdentifiers", &["metadataPrefix"], &["from", "until", "set", TOKEN]),
    ("ListRecords", &["metadataPrefix"], &["from", "until", "set", TOKEN]),
];

/// Its arguments are all legal, so the response may repeat them.
pub struct Request<'a> {
    pub verb: &'static str,
    pub arguments: Vec<(&'a str, &'a str)>,
}

impl<'a> Request<'a> {
    pub fn new(arguments: &'a [(String, String)]) -> Result<Self, Error> {
        let arguments: Vec<_> = arguments.iter().map(|(name, value)| (&**name, &**value)).collect();
        let count = |wanted: &str| arguments.iter().filter(|(name, _)| *name == wanted).count();
        let known = VERBS.iter().find(|(verb, ..)| arguments.contains(&("verb", verb)));
        let Some(&(verb, needed, allowed)) = known.filter(|_| count("verb") == 1) else {
            return Err(Error("badVerb", "The verb is missing, repeated or unknown.".into()));
        };
        for (name, value) in arguments.iter().filter(|(name, _)| *name != "verb") {
            if !needed.contains(name) && !allowed.contains(name) {
                return bad_argument(format!("{verb} takes no \"{name}\"."));
            } else if count(name) > 1 || !is_legal(name, value) {
                return bad_argument(format!("\"{name}\" is repeated, or its value is not legal."));
            }
        }
        if count(TOKEN) > 0 && arguments.len() > 2 {
            return bad_argument(format!("A {TOKEN} must be the only argument."));
        }
        if let Some(missing) = needed.iter().find(|name| count(name) + count(TOKEN) == 0) {
            return bad_argument(format!("{verb} needs \"{missing}\"."));
        }
        let request = Self { verb, arguments };
        match (request.get("from"), request.get("until")) {
            (Some(from), Some(until)) if from.len() != until.len() || from > until => bad_argument(
                "\"from\" and \"until\" must be in order, and of one granularity.".into(),
            ),
            _ => Ok(request),
        }
    }

    pub fn get(&self, wanted: &str) -> Option<&'a str> {
        self.arguments.iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value)
    }

    /// Where a list is to begin, or to go on.
    pub fn place(&self) -> Result<Place, Error> {
        if let Some(token) = self.get(TOKEN) {
            return Place::from_token(token).ok_or_else(bad_token);
        }
        let bound = |name, time| self.get(name).and_then(|value| second(value, time));
        let text = |name| self.get(name).unwrap_or_default().to_owned();
        let harvest = Harvest {
            from: bound("from", "00:00:00").unwrap_or(0),
            until: bound("until", "23:59:59").unwrap_or(Timestamp::MAX.as_second()),
            ..Harvest::default()
        };
        Ok(Place { prefix: text("metadataPrefix"), set: text("set"), harvest, cursor: 0, total: 0 })
    }
}

pub fn bad_token() -> Error {
    Error("badResumptionToken", "This repository did not give that token.".into())
}

fn is_legal(name: &str, value: &str) -> bool {
    let of = |marks: &str, text: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    match name {
        "from" | "until" => second(value, "00:00:00").is_some(),
        "metadataPrefix" => of("-_.!~*'()", value),
        "set" => value.split(':').all(|part| of("-_.!~*'()", part)),
        "identifier" => of(
            "-_.!~*'();/?:@&=+$,",
            &percent_encoding::percent_decode_str(value).decode_utf8_lossy(),
        ),
        _ => !value.is_empty(),
    }
}

/// A datestamp in either granularity. A day means `time` on that day.
fn second(value: &str, time: &str) -> Option<i64> {
    let whole = if value.contains('T') { value.into() } else { format!("{value}T{time}Z") };
    let moment: Timestamp = whole.parse().ok()?;
    let second = moment.as_second();
    (datestamp(second) == whole && !whole.starts_with("0000")).then_some(second)
}

pub fn datestamp(second: i64) -> String {
    Timestamp::from_second(second).unwrap_or_default().to_string()
}

/// All that is needed to go on with a list, so a token never expires and the server keeps nothing.
pub struct Place {
    pub prefix: String,
    pub set: String,
    pub harvest: Harvest,
    pub cursor: u32,
    pub total: u32,
}

impl Place {
    pub fn token(&self) -> String {
        let Self { prefix, set, harvest: Harvest { from, until, after, .. }, cursor, total } = self;
        format!("{prefix}.{set}.{from}.{until}.{after}.{cursor}.{total}")
    }

    fn from_token(token: &str) -> Option<Self> {
        let [prefix, set, from, until, after, cursor, total] =
            token.split('.').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let (from, until) = (from.parse().ok()?, until.parse().ok()?);
        let harvest = Harvest { from, until, after: after.into(), collections: None };
        let (cursor, total) =
            (cursor.parse().ok()?, total.parse().ok().filter(|&total| total > 0)?);
        Some(Self { prefix: prefix.into(), set: set.into(), harvest, cursor, total })
    }
}
