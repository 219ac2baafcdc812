//! `hearken names`

use anyhow::Result;
use clap::Subcommand;

use super::{Common, Outcome};

#[derive(Subcommand)]
pub enum Names {}

impl Names {
    pub(super) fn run(self, _common: &Common) -> Result<Outcome> {
        match self {}
    }
}
