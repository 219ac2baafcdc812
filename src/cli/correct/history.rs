//! A transcript's history, and going back in it.

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::passages::fields;
use super::{Named, marked};
use crate::cli::Common;
use crate::cli::console::printable;
use crate::correct::undo;
use crate::transcript::clock;

#[derive(Args)]
pub struct History {
    #[command(flatten)]
    named: Named,
    /// How many versions, newest first
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: u32,
}

#[derive(Args)]
pub struct Versioned {
    #[command(flatten)]
    named: Named,
    /// Its number from `correct history`
    version: i64,
}

impl History {
    pub fn run(self, common: &Common) -> Result<()> {
        let (archive, recording) = self.named.open(common)?;
        let (total, changes) = archive.history(&recording, 0..self.limit)?;
        let current = archive.current_change(&recording)?.version;
        let (mut versions, mut text) = (Vec::new(), String::new());
        for change in changes {
            let changed = archive.changed_by(&change)?;
            let mark = if change.version == current { " (current)" } else { "" };
            text += &format!(
                "{}{mark}  {} UTC  {}\n",
                change.version,
                change.time,
                printable(&change.summary())
            );
            for one in &changed {
                let ([old, new], time) = (one.texts(), clock(one.either().span_ms.start));
                let remarks: String =
                    one.remarks().iter().map(|remark| format!(" ({remark})")).collect();
                text += &format!("{time:>10}  {}{}\n", marked(&old, &new), printable(&remarks));
            }
            let sides = changed.iter().map(|one| {
                json!({"before": one.before.as_ref().map(fields), "after": one.after.as_ref().map(fields)})
            });
            versions.push(json!({
                "version": change.version,
                "action": change.action.name(),
                "about": change.action.about(),
                "author": change.author,
                "time": change.time,
                "kind": change.kind,
                "passages": sides.collect::<Vec<_>>(),
            }));
        }
        common.print(&json!({"total": total, "current": current, "versions": versions}), || text)
    }
}

impl Versioned {
    pub fn undo(self, common: &Common) -> Result<()> {
        let (archive, recording) = self.named.open(common)?;
        undo(&archive, &recording, self.version)?;
        common.print(&json!({"undone": self.version}), || {
            format!("Undid version {}.\n", self.version)
        })
    }

    pub fn restore(self, common: &Common) -> Result<()> {
        let (archive, recording) = self.named.open(common)?;
        archive.go_back(&recording, self.version, archive.current_change(&recording)?.version)?;
        let said = || format!("Went back to version {}.\n", self.version);
        common.print(&json!({"restored": self.version}), said)
    }
}
