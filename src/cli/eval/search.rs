//! `hearken eval search`

use std::fs::File;
use std::io::{BufWriter, Write, sink};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use crate::archive::Archive;
use crate::cli::search::Matching;
use crate::cli::{Common, Outcome, meaning};
use crate::eval::retrieval::{Collection, Measures, Retrieval};
use crate::files::keep_aside;

#[derive(Args)]
pub struct Search {
    /// The documents, in JSON Lines with "_id", "title" and "text"
    #[arg(long, value_name = "FILE")]
    corpus: PathBuf,
    /// The queries, in JSON Lines with "_id" and "text"
    #[arg(long, value_name = "FILE")]
    queries: PathBuf,
    /// The judgements: a query, a document and a grade on each line
    #[arg(long, value_name = "FILE")]
    qrels: PathBuf,
    /// Also write the rankings to this file, as a TREC run
    #[arg(long, value_name = "FILE")]
    run: Option<PathBuf>,
    /// Expand the documents from the archive's text library first
    #[arg(long)]
    expand: bool,
    #[command(flatten)]
    matching: Matching,
}

impl Search {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let run: Box<dyn Write> = match &self.run {
            Some(path) => Box::new(
                keep_aside(path)
                    .and_then(|()| Ok(File::create(path)?))
                    .with_context(|| format!("cannot write {}", path.display()))?,
            ),
            None => Box::new(sink()),
        };
        let collection =
            Collection { corpus: &self.corpus, queries: &self.queries, qrels: &self.qrels };
        let prepare = |scratch: &Archive| {
            let index = common.open_index(scratch)?;
            if self.expand {
                meaning::expand_from(&index, scratch, &common.open_archive()?)?;
            }
            meaning::embed(&index, scratch).context("--no-meaning scores the words alone")?;
            Ok(index)
        };
        let result =
            collection.score(&self.matching.request(), prepare, &mut BufWriter::new(run))?;
        super::show("error: ", &result.problems);
        let Retrieval { documents, queries, measures, .. } = &result;
        let Measures { ndcg_10, map, recall_10, recall_100 } = measures;
        common.print(&result, || {
            format!(
                "Documents   {documents}\nQueries     {queries}\nnDCG@10     {ndcg_10:.3}\nMAP         {map:.3}\n\
                 Recall@10   {recall_10:.3}\nRecall@100  {recall_100:.3}\n"
            )
        })?;
        Ok(Outcome::of(&result.problems))
    }
}
