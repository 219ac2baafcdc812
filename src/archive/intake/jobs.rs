//! The queue of uploads and folders, which outlasts the server.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rusqlite::{Params, Row, params};
use serde::{Deserialize, Serialize};

use crate::archive::{Archive, Refusal};
use crate::files::Bounds;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Work {
    /// Ingest what was uploaded.
    Upload,
    /// Update records from an uploaded catalogue, once someone has seen the preview.
    Catalogue,
    Folder,
    /// Look for missing originals.
    Relink,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Task {
    pub work: Work,
    pub label: String,
    /// An upload's is relative to the archive.
    pub path: PathBuf,
    pub catalogue: Option<PathBuf>,
    pub publish: bool,
    /// [`Archive::closings`] when it was asked for.
    pub closings: i64,
    /// How many catalogues an upload has been given.
    #[serde(default)]
    pub catalogues: usize,
    #[serde(default)]
    pub bounds: Bounds,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Until someone starts it.
    Held,
    Waiting,
    Running,
    Done,
    /// Wholly, or for some of its files.
    Failed,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Held => "held",
            Self::Waiting => "waiting",
            Self::Running => "running",
            Self::Done => "done",
            Self::Failed => "failed",
        }
    }

    pub fn is_active(self) -> bool {
        matches!(self, Self::Waiting | Self::Running)
    }
}

/// How far a job has got.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct JobProgress {
    pub summary: String,
    pub percent: u64,
    /// Each names a file and the cause.
    pub failures: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Job {
    #[serde(rename = "job")]
    pub number: i64,
    pub state: State,
    #[serde(flatten)]
    pub task: Task,
    #[serde(flatten)]
    pub standing: JobProgress,
    pub attempts: u32,
    pub queued_by: String,
    /// In UTC.
    pub queued_at: String,
}

impl Job {
    /// Its files are in the archive's folder, and nothing has been made of them.
    pub fn is_only_an_upload(&self) -> bool {
        let is_upload = matches!(self.task.work, Work::Upload | Work::Catalogue);
        is_upload && self.attempts == 0 && self.state != State::Done
    }

    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            number: row.get("key")?,
            state: serde_json::from_value(row.get::<_, String>("state")?.into())?,
            task: serde_json::from_str(row.get_ref("task")?.as_str()?)?,
            standing: serde_json::from_str(row.get_ref("standing")?.as_str()?)?,
            attempts: row.get("attempts")?,
            queued_by: row.get("queued_by")?,
            queued_at: row.get("queued_at")?,
        })
    }
}

impl Archive {
    pub fn add_job(&self, task: &Task, state: State) -> Result<i64> {
        self.write(|db| {
            let insert = "INSERT INTO jobs (task, state, queued_by) VALUES (?, ?, ?)";
            db.execute(insert, params![serde_json::to_string(task)?, state.name(), self.actor()])?;
            let number = db.last_insert_rowid();
            self.log(db, "queued a job", None, &format!("job {number}"))?;
            Ok(number)
        })
    }

    fn find_jobs(&self, sql: &str, params: impl Params) -> Result<Vec<Job>> {
        self.db.prepare_cached(sql)?.query_and_then(params, Job::from_row)?.collect()
    }

    pub fn job(&self, number: i64) -> Result<Option<Job>> {
        Ok(self.find_jobs("SELECT * FROM jobs WHERE key = ?", [number])?.pop())
    }

    /// How many there are, and a slice: the active ones in their turn, then the rest, newest first.
    pub fn jobs(&self, slice: Range<u32>) -> Result<(usize, Vec<Job>)> {
        let total: u32 = self.db.query_row("SELECT count(*) FROM jobs", [], |row| row.get(0))?;
        let sql =
            "SELECT * FROM jobs ORDER BY state != 'running', state != 'waiting', state = 'done',
                   iif(state = 'waiting', key, -key) LIMIT ? OFFSET ?";
        Ok((total as usize, self.find_jobs(sql, [slice.end - slice.start, slice.start])?))
    }

    /// How many are active, and how many have failed.
    pub fn job_counts(&self) -> Result<[i64; 2]> {
        let sql = "SELECT count(*) FILTER (WHERE state != 'failed'), count(*) FILTER (WHERE state = 'failed')
                   FROM jobs WHERE state IN ('waiting', 'running', 'failed')";
        Ok(self.db.query_row(sql, [], |row| Ok([row.get(0)?, row.get(1)?]))?)
    }

    pub fn has_jobs_to_do(&self) -> Result<bool> {
        let sql = "SELECT 1 FROM jobs WHERE state IN ('waiting', 'running')";
        Ok(self.db.prepare_cached(sql)?.exists([])?)
    }

    /// For whoever holds the queue's lock, to whom a running job is one that was cut off.
    pub fn take_job(&self) -> Result<Option<Job>> {
        let sql = "UPDATE jobs SET (state, attempts) = ('running', attempts + 1) WHERE key = (
                   SELECT key FROM jobs WHERE state IN ('waiting', 'running') ORDER BY state, key) RETURNING *";
        self.write(|_| Ok(self.find_jobs(sql, [])?.pop()))
    }

    pub fn report_job(&self, number: i64, state: State, standing: &JobProgress) -> Result<()> {
        let mut update =
            self.db.prepare_cached("UPDATE jobs SET (state, standing) = (?, ?) WHERE key = ?")?;
        update.execute(params![state.name(), serde_json::to_string(standing)?, number])?;
        Ok(())
    }

    pub fn revise_job(&self, number: i64, task: &Task) -> Result<()> {
        let sql = "UPDATE jobs SET task = ? WHERE key = ?";
        Ok(self.db.execute(sql, params![serde_json::to_string(task)?, number]).map(drop)?)
    }

    /// Starts a held job, or tries a finished one again.
    pub fn start_job(&self, number: i64) -> Result<()> {
        self.with_idle_job(number, "started a job", |job| {
            ensure!(
                job.task.work != Work::Catalogue,
                Refusal::new("a catalogue is applied from its preview on the queue's page")
            );
            self.report_job(number, State::Waiting, &JobProgress::default())
        })
    }

    /// Takes a job off the list, and returns it.
    pub fn remove_job(&self, number: i64) -> Result<Job> {
        self.with_idle_job(number, "removed a job", |job| {
            self.db.execute("DELETE FROM jobs WHERE key = ?", [number])?;
            Ok(job)
        })
    }

    /// Deletes the finished jobs that took in these files, and what the others say of them.
    pub(in crate::archive) fn forget_in_jobs(&self, files: &[PathBuf]) -> Result<()> {
        for Job { number, state, mut task, mut standing, .. } in
            self.find_jobs("SELECT * FROM jobs", [])?
        {
            let folder = self.folder.join(&task.path);
            let own: Vec<_> = files.iter().filter(|file| file.starts_with(&folder)).collect();
            if own.is_empty() {
                continue;
            }
            if state == State::Done || own.contains(&&folder) {
                self.db.execute("DELETE FROM jobs WHERE key = ?", [number])?;
                continue;
            }
            // By the stem, which a transcript beside the file has too.
            let stems = own.iter().filter_map(|file| file.file_stem());
            let names: Vec<_> = stems.map(|stem| format!("{}.", stem.display())).collect();
            let is_clear = |text: &String| !names.iter().any(|name| text.contains(name));
            standing.failures.retain(is_clear);
            standing.notes.retain(is_clear);
            if task.work == Work::Upload && !is_clear(&task.label) {
                task.label = "An upload".into();
            }
            self.revise_job(number, &task)?;
            self.report_job(number, state, &standing)?;
        }
        Ok(())
    }

    /// Keeps the job from starting while `change` runs.
    pub fn with_idle_job<T>(
        &self,
        number: i64,
        action: &str,
        change: impl FnOnce(Job) -> Result<T>,
    ) -> Result<T> {
        self.write(|db| {
            let job =
                self.job(number)?.context(Refusal::new(format!("there is no job {number}")))?;
            ensure!(job.state != State::Running, Refusal::new(format!("job {number} is running")));
            self.log(db, action, None, &format!("job {number}"))?;
            change(job)
        })
    }
}
