//! `hearken catalogue columns`

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args};
use serde_json::json;

use super::console::printable;
use super::{Common, Outcome};
use crate::archive::{ColumnInUse, Explained};
use crate::formats::catalogue::Meaning;
use crate::text::counted;

#[derive(Args)]
#[command(group(ArgGroup::new("meaning").requires("headings")))]
pub struct Columns {
    /// With none, list the columns that are explained or that hold recordings
    #[arg(value_name = "HEADING", requires = "meaning")]
    headings: Vec<String>,
    /// It fills this field of the record, or is the `file` or `access` column
    #[arg(long, value_name = "FIELD", value_parser = field, group = "meaning")]
    field: Option<Meaning>,
    /// Visitors see it, and it has no bearing on access
    #[arg(long, group = "meaning")]
    public: bool,
    /// Only staff see it, and it has no bearing on access
    #[arg(long, group = "meaning")]
    staff: bool,
    /// It is a restriction, and only this value allows publishing. Repeat it for more
    #[arg(long, value_name = "VALUE", group = "meaning")]
    allow: Vec<String>,
    /// Forget what was said of it
    #[arg(long, group = "meaning")]
    forget: bool,
}

fn field(name: &str) -> Result<Meaning> {
    Meaning::field(name)
        .with_context(|| format!("the fields are {}", Vec::from_iter(Meaning::fields()).join(", ")))
}

impl Columns {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        if self.headings.is_empty() {
            let columns = common.open_archive()?.columns_in_use()?;
            common.print(&json!({"columns": columns}), || match columns.as_slice() {
                [] => "No column has been explained, and none holds a recording.\n".into(),
                columns => describe(columns),
            })?;
            return Ok(Outcome::Clean);
        }
        ensure!(self.field.is_none() || self.headings.len() == 1, "one column fills a field");
        let meaning = match self {
            Self { public: true, .. } => Some(Meaning::Public),
            Self { staff: true, .. } => Some(Meaning::Staff),
            Self { forget: true, .. } => None,
            _ => self.field.or(Some(Meaning::Allow(self.allow))),
        };
        // A dry run may have asked for this before there is an archive.
        let archive = common.open_or_create_archive()?;
        let explain = |heading: &String| archive.explain_column(heading, meaning.as_ref());
        let explained: Vec<Explained> = self.headings.iter().map(explain).collect::<Result<_>>()?;
        common.print(&json!({"explained": explained}), || {
            let said = meaning.as_ref().map_or("unexplained".into(), Meaning::to_string);
            let line = |(heading, done): (&String, &Explained)| {
                printable(&format!("\"{heading}\" is {said}. {done}")) + "\n"
            };
            self.headings.iter().zip(&explained).map(line).collect()
        })?;
        Ok(Outcome::Clean)
    }
}

pub(super) fn describe(columns: &[ColumnInUse]) -> String {
    let line = |ColumnInUse { heading, meaning, held, values }: &ColumnInUse| {
        let mut line = format!(
            "  {heading}: {}",
            meaning.as_ref().map_or("not explained".into(), Meaning::to_string)
        );
        if *held > 0 {
            let quoted: Vec<_> = values
                .iter()
                .take(4)
                .map(|cell| format!("\"{}\"", &cell[..cell.floor_char_boundary(60)]))
                .collect();
            line += &format!(
                "; holds {}, with cells such as {}",
                counted(*held, "recording"),
                quoted.join(", ")
            );
        }
        printable(&line) + "\n"
    };
    let mut text: String = columns.iter().map(line).collect();
    if columns.iter().any(|column| column.meaning.is_none()) {
        text += "Say once what a column means: `hearken catalogue columns HEADING` with --staff, --public, --field FIELD or --allow VALUE.\n";
    }
    text
}
