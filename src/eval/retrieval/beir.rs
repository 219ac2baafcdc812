//! A test collection in BEIR's layout: documents and queries in JSON Lines, and judgements in a table.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde_json::Value;

pub struct Item {
    pub id: String,
    pub title: String,
    pub text: String,
}

/// For each query, the grade of each judged document.
pub type Judgements = BTreeMap<String, HashMap<String, i32>>;

fn each_line(path: &Path, mut take: impl FnMut(usize, &str) -> Result<()>) -> Result<()> {
    let cannot_read = || format!("cannot read {}", path.display());
    let file = File::open(path).with_context(cannot_read)?;
    let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
    let mut taken = 0;
    for (number, line) in (1..).zip(BufReader::new(decoded).lines()) {
        let line = line.with_context(cannot_read)?;
        if !line.trim().is_empty() {
            take(taken, line.trim())
                .with_context(|| format!("{}, line {number}", path.display()))?;
            taken += 1;
        }
    }
    ensure!(taken > 0, "{} is empty", path.display());
    Ok(())
}

pub fn each_item(path: &Path, mut take: impl FnMut(Item) -> Result<()>) -> Result<()> {
    #[derive(Deserialize)]
    struct Line {
        #[serde(rename = "_id")]
        id: Value,
        title: Option<String>,
        text: String,
    }
    let mut seen = HashSet::new();
    each_line(path, |_, line| {
        let Line { id, title, text } = serde_json::from_str(line)?;
        let id = id.as_str().map_or_else(|| id.to_string(), String::from);
        ensure!(seen.insert(id.clone()), "the ID {id} is used twice");
        take(Item { id, title: title.unwrap_or_default(), text })
    })
}

/// Also reads TREC's four columns. The row of headings is optional.
pub fn judgements(path: &Path) -> Result<Judgements> {
    let mut judgements = Judgements::new();
    each_line(path, |row, line| {
        let cells: Vec<&str> = match line.contains('\t') {
            true => line.split('\t').map(str::trim).collect(),
            false => line.split_whitespace().collect(),
        };
        let ([query, document, grade] | [query, _, document, grade]) = cells[..] else {
            bail!("a judgement is a query, a document and a grade, with tabs between them");
        };
        match grade.parse() {
            Ok(grade) => {
                judgements.entry(query.into()).or_default().insert(document.into(), grade);
            }
            Err(_) => ensure!(row == 0, "the grade \"{grade}\" is not a whole number"),
        }
        Ok(())
    })?;
    Ok(judgements)
}
