//! `hearken eval`

use anyhow::Result;
use clap::Subcommand;

use super::{Common, Outcome};

#[derive(Subcommand)]
pub enum Eval {}

impl Eval {
    pub(super) fn run(self, _common: &Common) -> Result<Outcome> {
        match self {}
    }
}
