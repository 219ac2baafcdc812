//! `hearken lm`

use anyhow::Result;
use clap::Subcommand;

use super::{Common, Outcome};

#[derive(Subcommand)]
pub enum Lm {}

impl Lm {
    pub(super) fn run(self, _common: &Common) -> Result<Outcome> {
        match self {}
    }
}
