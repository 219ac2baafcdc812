//! `hearken texts`

use anyhow::Result;
use clap::Subcommand;

use super::{Common, Outcome};

#[derive(Subcommand)]
pub enum Texts {}

impl Texts {
    pub(super) fn run(self, _common: &Common) -> Result<Outcome> {
        match self {}
    }
}
